import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { say } from "../support/modelServer";
import { type Project, project } from "../support/project";
import { isRefutation, reviewModel } from "../support/reviewModel.mjs";

const code = (name: string, count: number) =>
  Array.from(
    { length: count },
    (_, at) => `export const ${name}_${at + 1} = compute(${at}, "${name}");\n`,
  ).join("");

async function onBranch(files: Record<string, string> = {}) {
  const made = await project(files, reviewModel);
  made.git("checkout", "-qb", "feature");
  return made;
}

/** Its settlement, and the requests that it made. */
async function review({ dwf, server }: Project, ...flags: string[]) {
  const from = server.requests.length;
  const { code, settlement } = await dwf("review", "--yes", "--json", ...flags);
  return { code, ...settlement, requests: server.requests.slice(from) };
}

test("a small change takes one request to review and one to refute, and names what it left out", async () => {
  const p = await onBranch({
    "src/cart.ts": code("cart", 60),
    "src/old.ts": code("old", 400),
    "a.ts": code("a", 30),
  });
  p.write("src/cart.ts", code("cart", 60).replace("compute(39", "wrong(39 /* BUG high: Off by one"));
  p.git("rm", "-q", "src/old.ts");
  p.git("mv", "a.ts", "b.ts");
  p.git("commit", "-qam", "Work");
  p.write(
    "文档/价 格.py",
    "\uFEFFx = 1\r\ny = 2 # BUG low: An imagined race\r\nz = 3 # BUG low: 价格为负\r\n",
  );
  p.write("README.md", "Sound.\n");
  p.write(".env", "PASSWORD=hunter2hunter2\n");
  p.write("yarn.lock", "lock\n");

  const { code: exit, value, requests } = await review(p, "--fail-on", "high");
  expect([exit, requests.map(isRefutation)]).toEqual([4, [false, true]]);
  expect(value).toMatchObject({
    conclusion:
      "Reviewed 5 of 7 files changed since main, and found 2 defects. The second opinion refuted 1 other claim.",
    findings: [
      {
        path: "src/cart.ts",
        line: 40,
        severity: "high",
        status: "verified",
        code: expect.stringContaining("cart_40"),
      },
      { path: "文档/价 格.py", line: 3, issue: "价格为负" },
    ],
    notCovered: [".env: may hold secrets", "yarn.lock: generated"],
  });
  const [first, second] = requests.map(({ text }) => text);
  for (const shown of [
    "30 export const cart_30 ",
    "b.ts (renamed from a.ts)",
    "-export const old_1 ",
    "1+x = 1\n",
  ])
    expect(first).toContain(shown);
  expect(first).not.toMatch(/cart_28 |old_400|a_1 |hunter2/);
  expect(second).not.toContain("Sound.");
  expect(requests.flatMap(({ tools }) => tools.map(({ name }) => name))).not.toContain("write_file");
});

test.each(["Chinese (China)", "zh-CN", "简体中文"])(
  "a review in %s concludes in Chinese",
  async (language) => {
    const p = await onBranch();
    p.write("a.py", "y = 2 # BUG low: An imagined race\nz = 3 # BUG low: 价格为负\n");
    p.write("yarn.lock", "lock\n");
    const { value, requests } = await review(p, "--arg", `language=${language}`);
    expect(value).toMatchObject({
      conclusion: "已审查自 main 以来更改的 2 个文件中的 1 个，发现 1 个缺陷。复核驳回了另外 1 条意见。",
      notCovered: ["yarn.lock: 生成的文件"],
    });
    expect(requests.length).toBe(2);
  },
);

test("after one fix a rerun pays for that part alone, and after a commit for nothing", async () => {
  const p = await onBranch();
  const paths = Array.from({ length: 36 }, (_, at) => `src/${["api", "db", "ui"][at % 3]}/f${at}.ts`);
  for (const [at, path] of paths.entries()) p.write(path, code(`f${at}`, 20 + ((at * 37) % 90)));
  for (const path of [paths[4], paths[20]]) p.write(path, `${p.read(path)}// BUG medium: Wrong\n`);
  const first = await review(p);
  const reviews = first.requests.filter((request) => !isRefutation(request));
  expect(paths.map((path) => reviews.filter(({ text }) => text.includes(`=== ${path} `)).length)).toEqual(
    paths.map(() => 1),
  );
  expect(reviews.length).toBeLessThanOrEqual(8);

  p.write(paths[4], `// Fixed.\n${p.read(paths[4]).replace(/.*BUG.*\n/, "")}`);
  const second = await review(p);
  expect(second.requests.map(({ text }) => text.includes("// Fixed."))).toEqual([true]);
  expect(second.value.findings).toMatchObject([{ path: paths[20] }]);

  p.git("add", "-A");
  p.git("commit", "-qm", "Work");
  expect(await review(p)).toMatchObject({ value: second.value, requests: [] });
});

test("a long file is shared among reviewers whole, and a change of line endings is not read", async () => {
  const p = await onBranch({ "crlf.sh": code("crlf", 500) });
  p.write("crlf.sh", code("crlf", 500).replaceAll("\n", "\r\n"));
  p.write("long.ts", `${code("long", 1500)}// BUG low: At the end\n`);
  p.write("data.json", `["${"x".repeat(5000)}"]\n`);
  const { value, requests } = await review(p);
  const shown = requests
    .filter((request) => !isRefutation(request))
    .map(({ text }) => text)
    .join("");
  expect(shown.match(/^\d+\+export const long_/gm)).toHaveLength(1500);
  expect(shown).toContain("Only its line endings changed, to CRLF.");
  expect(value).toMatchObject({
    findings: [{ path: "long.ts", line: 1501 }],
    notCovered: [expect.stringContaining("data.json")],
  });
});

test("a reviewer that fails is named, a failed second opinion keeps the claim, and no review at all is an error", async () => {
  const p = await onBranch();
  p.write("a/x.ts", `${code("broken", 400)}`);
  p.write("b/y.ts", `${code("y", 400)}// BUG high: Wrong\n`);
  p.server.model = (request) =>
    isRefutation(request) || request.text.includes("broken") ? say("No.") : reviewModel(request);
  expect((await review(p)).value).toMatchObject({
    conclusion: expect.stringContaining("1 of 2 files"),
    findings: [{ status: "unconfirmed" }],
    notCovered: [expect.stringMatching(/^a\/x\.ts: the review failed/)],
  });
  fs.rmSync(p.at("b"), { recursive: true });
  expect(await review(p)).toMatchObject({ code: 1, status: "errored" });
});

test("a review with a failed part passes no gate, and a retry pays for that part alone", async () => {
  const p = await onBranch();
  p.write("a/x.ts", code("broken", 400));
  p.write("b/y.ts", code("y", 400));
  p.write("package-lock.json", "{}");
  const gate = async () => {
    const { runId, code, status } = await review(p, "--fail-on", "high");
    const [run] = JSON.parse((await p.dwf("show", runId, "--format", "sarif")).stdout).runs;
    return [status, code, run.invocations[0].executionSuccessful];
  };
  p.server.model = (request) => (request.text.includes("broken") ? say("No.") : reviewModel(request));
  expect(await gate()).toEqual(["completed", 1, false]);
  const before = p.server.requests.length;
  p.server.model = reviewModel;
  expect(await gate()).toEqual(["completed", 0, true]);
  expect(p.server.requests.length - before).toBe(1);
});

test("with no changes it asks nothing, and with no base it says what it could not cover", async () => {
  const p = await onBranch();
  expect(await review(p)).toMatchObject({
    code: 0,
    value: { conclusion: "Nothing has changed since main." },
    requests: [],
  });
  expect(await review(p, "--base", "mian")).toMatchObject({
    code: 1,
    error: { message: expect.stringContaining('"mian"') },
  });
  p.git("branch", "-D", "main");
  expect(await review(p)).toMatchObject({
    code: 1,
    error: { message: expect.stringContaining("Name a base") },
  });
  p.write("a.ts", "a\n");
  expect((await review(p)).value.notCovered).toEqual([expect.stringContaining("Committed changes")]);
});

test("a clone too shallow to show the merge base is refused, with the way to mend it", async () => {
  const p = await onBranch();
  for (const branch of ["main", "feature"]) {
    p.git("checkout", "-q", branch);
    p.git("add", p.write(`${branch}.ts`, "x\n"));
    p.git("commit", "-qm", "Work");
  }
  p.git("clone", "-q", "--depth=1", "--no-single-branch", pathToFileURL(p.root).href, "../shallow");
  fs.rmSync(p.at(".git"), { recursive: true });
  fs.renameSync(p.at("../shallow/.git"), p.at(".git"));
  expect(await review(p, "--base", "origin/main")).toMatchObject({
    code: 1,
    error: { message: expect.stringContaining("git fetch --unshallow") },
  });
});

test("a copy of it is an ordinary script, with no warning", async () => {
  const p = await onBranch();
  p.write("mine.dwf.ts", (await p.dwf("review", "--print")).stdout);
  expect((await p.dwf("check", "mine.dwf.ts", "--json")).json.diagnostics).toEqual([]);
});
