import { execFileSync } from "node:child_process";
import { createHash, generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { isSecret } from "../../extension/workspace/secrets/secretFiles";
import { call, steps, together } from "../support/modelServer";
import { sandbox } from "../workspace/sandbox";
import { matching, rig, until } from "./rig";

const read = (path) => call("read_file", { path });
const write = (path) => call("write_file", { path, content: "new" });
const search = (pattern) => call("search", { pattern });
const withLinks = test.skipIf(process.platform === "win32");

const noise = createHash("sha512").update("noise").digest("hex");
vi.stubEnv("DEPLOY_TOKEN", noise.slice(-24));
const SETTINGS = {
  CACHE_KEY: noise.slice(40, 80),
  SORT_KEY: "created_at_descending",
  DB_PASSWORD: "postgres_password",
  NEXT_TOKEN: "continuation-token-1",
};
for (const [name, value] of Object.entries(SETTINGS)) vi.stubEnv(name, value);

const rsa = generateKeyPairSync("rsa", { modulusLength: 1024 });
const pem = rsa.privateKey.export({ type: "pkcs8", format: "pem" });
const body = pem.split("\n").slice(1, -2);
const header = (kind) => `-----BEGIN ${kind}-----`;

const SECRETS = {
  "deploy.txt": pem,
  "windows.txt": `\uFEFF${pem.replaceAll("\n", "\r\n")}`,
  "locked.txt": rsa.privateKey.export({ type: "pkcs1", format: "pem", cipher: "aes128", passphrase: "open" }),
  "firebase.json": JSON.stringify({ private_key: pem }),
  "values.yaml": `key: |\n${pem.replace(/^/gm, "    ")}`,
  "manifest.yaml": `tls: ${btoa(pem)}`,
  "Key.java": pem.replace(/.+/g, '    "$&\\n" +'),
  "backup.asc": `${header("PGP PRIVATE KEY BLOCK")}\nVersion: GnuPG v2\n\n${body.join("\n")}\n`,
  "short.txt": `${header("OPENSSH PRIVATE KEY")}\nb3BlbnNzaC1rZXk=\n`,
  "putty.txt": `PuTTY-User-Key-File-3: ssh-rsa\nPrivate-Lines: 14\n${body.join("\n")}\n`,
  "jwk.json": JSON.stringify(rsa.privateKey.export({ format: "jwk" }), null, 2),
  "release.sh": `gh auth login ghp_${noise.slice(0, 36)}`,
};
const ORDINARY = {
  "parse.ts": `const start = "${header("PRIVATE KEY")}";\nreturn privateKeyText.startsWith(start);`,
  "public.txt": rsa.publicKey.export({ type: "spki", format: "pem" }),
  "public.json": JSON.stringify(rsa.publicKey.export({ format: "jwk" })),
  "README.md": `Use ghp_${"x".repeat(36)} or\n${header("RSA PRIVATE KEY")}\nMIIEpAIBAAKC...\n`,
};

test("a key under an ordinary name is neither read, searched nor changed unasked", async () => {
  const names = Object.keys(SECRETS);
  const probe = call("edit_file", { path: "deploy.txt", oldText: "MII", newText: "" });
  const r = await rig(steps(together(search("."), ...names.map(read), probe, write("deploy.txt"))), {
    files: { ...SECRETS, "utf16.txt": Buffer.from(`\uFEFF${pem}`, "utf16le"), "a.txt": "plain" },
  });
  await r.value("go");
  const [found, ...others] = r.results();
  expect(found).toBe("a.txt:1:plain");
  expect(others.map((text) => /permission to (.*?), and/.exec(text)?.[1])).toEqual([
    ...names.map((name) => `read the secret file ${name}`),
    ...Array(2).fill("write the secret file deploy.txt"),
  ]);
  expect(r.read("deploy.txt")).toBe(pem);
});

test("public keys, placeholders and code about keys are ordinary", async () => {
  const names = Object.keys(ORDINARY);
  const r = await rig(steps(together(search("BEGIN|kty"), ...names.map(read))), { files: ORDINARY });
  await r.value("go");
  expect(r.results()).toEqual(
    matching(/^README.md.*\nparse.ts.*\npublic.json.*\npublic.txt/, ...names.map(() => /^1\t/)),
  );
});

test("one yes gives a key as it is", async () => {
  const r = await rig(steps(read("site.pem"), read("deploy.txt")), {
    files: { "site.pem": pem, "deploy.txt": pem },
    canPrompt: true,
  });
  const asked = r.value("go");
  for (const subject of ["site.pem", "deploy.txt"]) {
    const prompt = await until(() => r.state.permissionRequests[0]);
    expect(prompt).toMatchObject({ action: "secret", subject });
    r.agents.permit(prompt.requestId, "once");
  }
  await asked;
  expect(r.results().map((text) => text.includes(body[0]))).toEqual([true, true]);
});

test("instructions, AGENTS.md and a command's output reach the model without their secrets", async () => {
  const commands = ["git diff --cached", "node -p process.env.DEPLOY_TOKEN"];
  const r = await rig(steps(...commands.map((command) => call("run_command", { command }))), {
    files: { ...SECRETS, "my app/.env": "A=hush\r\n", "z.txt": "plain\n", "AGENTS.md": `Be brief.\n${pem}` },
    settings: { allowedCommands: ["git", "node"] },
  });
  const git = (...args) => execFileSync("git", args, { cwd: r.root, encoding: "utf8", stdio: "pipe" });
  git("init");
  git("add", "--force", ".");
  await r.value(`Review this:\n${git("diff", "--cached")}\nThen stop.`);
  const { text } = r.server.requests.at(-1);
  const leaks = [
    ...body.slice(0, -1),
    "hush",
    noise.slice(0, 36),
    noise.slice(-24),
    btoa(pem).slice(80, 120),
  ];
  expect(leaks.filter((leak) => text.includes(leak))).toEqual([]);
  for (const name of Object.keys(SECRETS)) expect(text).toContain(`+++ b/${name}`);
  expect(text).toMatch(
    /Be brief\.[^]*\+plain\n\nThen stop\.[^]*\+plain\n+Exit code 0.\nstdout:\n\[secret left out\]$/,
  );
});

test("instructions with no secret arrive word for word", async () => {
  const patch = "--- a/env.ts\n+++ b/env.ts\n@@ -1 +1 @@\n-a\r\n+b\r\n";
  const instructions = [patch, ...Object.values({ ...ORDINARY, ...SETTINGS }), "task-scripted"].join("\n");
  const r = await rig(steps());
  await r.value(instructions);
  expect(r.server.requests[0].text).toContain(instructions);
});

test.each([
  ["@@ -1,2 +1,2 @@\n A=1\n-B=2\n\\ No newline at end of file\n+B=3\n", "- Be brief.\n  Then stop."],
  ["@@ -0,0 +1 @@\n+B=3\n", " Review it.\n"],
  ["@@ -1,2 +1 @@\n--- B=2\n-C=2\n+++ B=3\n", "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"],
  ["@@@ -1,1 -1,1 +1,2 @@@\n +B=2\n+ B=3\n", "Review it."],
])("a secret file's hunk %j goes, and what follows it stays", async (hunk, rest) => {
  const withoutSecrets = await sandbox().world.secretFilter();
  const names = "--- a/.env\n+++ b/.env\n";
  expect(withoutSecrets(names + hunk + rest)).toBe(`${names}[secret left out]\n${rest}`);
});

test("megabytes that start like a secret overflow nothing", async () => {
  const withoutSecrets = await sandbox().world.secretFilter();
  const starts = [
    `ghp_${"a".repeat(9e6)}`,
    `${header("PRIVATE KEY")}\n${`${body[0]}\n`.repeat(150_000)}`,
    `--- a/${". ".repeat(1e6)}x\n+++ b/x\n`,
  ];
  for (const start of starts) expect(withoutSecrets(`${start}\nThe end.`).slice(-8)).toBe("The end.");
});

test.each([
  ...[".env~", ".env copy", "site.key.bak", "id_rsa.old", "terraform.tfstate.backup", "10:00.pem", ".ENV"],
  ...[".env::$DATA", "service-account.json", "client_secret_1.json", ".secrets/token"],
  ...[".git/modules/lib/config", ".ſsh/config"],
])("%s is secret", (name) => {
  expect(isSecret(name)).toBe(true);
});

withLinks("a secret leaks through no search, link or AGENTS.md", async () => {
  const r = await rig(steps(together(search("TOKEN"), read("notes.txt"))), {
    files: { ".env": "TOKEN=hush", "a.ts": "use(TOKEN)" },
  });
  for (const link of ["AGENTS.md", "notes.txt"]) fs.symlinkSync(".env", path.join(r.root, link));
  await r.value("go");
  expect(r.results()[0]).toBe("a.ts:1:use(TOKEN)");
  expect(r.server.requests.at(-1).text).not.toContain("hush");
});

withLinks("a guarded link guards its target too, at any depth and even if ignored", async () => {
  const guarded = [
    read("conf/dev"),
    read("conf/values"),
    write("conf/editor/tasks.json"),
    write("conf/hook"),
  ];
  const r = await rig(steps(together(search("hush"), ...guarded, write("conf/devices"))), {
    files: { "conf/dev": "hush", "conf/values": "hush", "conf/editor/a": "", ".gitignore": ".env" },
  });
  for (const [link, target] of Object.entries({
    ".env": "conf/dev",
    ".vscode": "conf/editor",
    "apps/web/.env": "../../conf/values",
    ".git/hooks/pre-commit": "../../conf/hook",
    "AGENTS.md": "conf/values",
    loop: "loop",
  })) {
    fs.mkdirSync(path.dirname(path.join(r.root, link)), { recursive: true });
    fs.symlinkSync(target, path.join(r.root, link));
  }
  await r.value("go");
  expect(r.results()).toEqual(matching(/^Nothing matches/, ...guarded.map(() => /^Refused/), /^Created/));
  expect(r.server.requests[0].text).not.toContain("hush");
});
