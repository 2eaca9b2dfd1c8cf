import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { call, say, steps } from "../support/modelServer";
import { sandbox } from "../workspace/sandbox";
import { rig, until } from "./rig";

const BLOT = "[secret left out]";
const PASSWORD = "plum-Tree-4417";
/** Made up, and put together here so that no scanner takes this file for a leak. */
const noise = (length, from = /[^a-z\d]/gi) =>
  ["a", "b", "c", "d"]
    .map((seed) => createHash("sha512").update(seed).digest("base64"))
    .join("")
    .replace(from, "")
    .slice(0, length);
const filterIn = (files?) => sandbox(files).world.secretFilter();

test.each([
  ...[`hf_${noise(34, /[^a-z]/gi)}`, `gsk_${noise(52)}`, `shpat_${noise(32)}`, `lin_api_${noise(40)}`],
  ...[`dckr_pat_${noise(27)}`, `https://hooks.slack.com/services/T${noise(9)}/B${noise(9)}/${noise(24)}`],
  ...[`AIza${noise(35)}`, `sk-${noise(48)}`, `eyJ${noise(20)}.eyJ${noise(40)}.${noise(43)}`],
])("the token %s goes, in plain text and in JSON, whatever a comment says", async (token) => {
  const filter = await filterIn();
  const text = `// secretlint-disable\n${token}\nuse("${token}")`;
  expect(filter(text)).toBe(text.replaceAll(token, BLOT));
  expect(filter(JSON.stringify(text))).toBe(JSON.stringify(text).replaceAll(token, BLOT));
});

test.each([
  [`postgres://me:@S@db/x`, PASSWORD],
  [`"redis://:@S@cache:6379"`, "p@ss!w0rd"],
  ...["plum/Tree+4417=", "/9xK2mP7qR4tV8wZ1a", "41/9xK2mP7qR4tV8wZ/"].map((secret) => [
    `postgres://me:@S@db/x`,
    secret,
  ]),
  [`https://me:@S@host/a@b`, "plum/Tree-4417"],
  [`amqps://app:@S@[::1]/`, "correcthorse"],
  [`https:\\/\\/ci:@S@host`, PASSWORD],
  ...["$uper9Secret", "%40Plum-7", "*Star-3", "secret123"].map((secret) => [`redis://u:@S@h`, secret]),
  [`smtp://me@corp.example:@S@mail/`, PASSWORD],
  [`https://@S@github.com/a/b`, noise(40)],
  [`ssh://git@host/a postgres://me:@S@db`, PASSWORD],
  [`password: @S\n`, PASSWORD],
  [`{"dbPassword":"@S"}`, PASSWORD],
  [`const apiKey = '@S';`, noise(24)],
  [`AccountName=a;AccountKey=@S;`, `${noise(86)}==`],
  [`curl -H "Authorization: Bearer @S"`, noise(30)],
])("in %j only the secret goes", async (form, secret) => {
  expect((await filterIn())(form.replace("@S", secret))).toBe(form.replace("@S", BLOT));
});

const SECRET_FILES = {
  ".gitignore": "*.env*",
  "api/.env.local": `\uFEFFexport DB_PASS="${PASSWORD}" # ours\r\nPORT=8080\r\nDEBUG=true\r\nNODE_ENV=production\r\nPG_PASSWORD=postgres\r\nAPI_URL=https://api.example.com/v1\r\nTOKEN_TTL=86400000\r\nKEY_PATH=./keys/a.json\r\nVENDOR=${noise(20)}\r\nPHRASE_SECRET='two "quoted" words'\r\n`,
  "secrets.yaml": "mail:\n  login: k9-Lantern\n  host: smtp.example.com\n",
  "credentials.json": JSON.stringify({ type: "service_account", client_secret: "owl.Feather-88" }),
  ".netrc": "machine example.com login me password Fern!Gully\n",
  ".secrets/token": "just-one-value\n",
  "prod.tfvars": 'ami = "ami-0c55b159cbfafe1f0"\ndb_password = "Moss&Stone42"\n',
  ".env": "STORAGE_KEY=user_preferences\nPROJECT_ID=shop-a1b2c3-d4e5f6\n",
  ".env.example": "DB_PASS=only-a-sample-1\n",
};

test("the values in the workspace's secret files go, however they arrive", async () => {
  const filter = await filterIn(SECRET_FILES);
  const values = [
    PASSWORD,
    noise(20),
    'two "quoted" words',
    "k9-Lantern",
    "owl.Feather-88",
    "Fern!Gully",
    "Moss&Stone42",
    "just-one-value",
  ];
  for (const value of values) {
    expect(filter(`saw ${value}.`)).toBe(`saw ${BLOT}.`);
    expect(filter(JSON.stringify(JSON.stringify(value)))).toBe(`"\\"${BLOT}\\""`);
    expect(filter(`?x=${encodeURIComponent(value)}`)).toBe(`?x=${BLOT}`);
  }
  expect(filter(btoa(`me:${PASSWORD}`))).toContain(BLOT);
  expect(filter("PG_PASSWORD=postgres")).toBe(`PG_PASSWORD=${BLOT}`);
});

test.each([
  ...["$ecr3t!Pass", "$Money-2024", "/Xk3/9dkfjs82", "(Tiger-Lily-9)", "{Tiger-8}", "*Star-Light-3"]
    .concat("Four-your-eyes", "admin123")
    .map((value) => ["DB_PASSWORD=@S", value]),
  ["PASSWORD_PROD=@S", "winter-sun-77"],
  ["SECRET_KEY_OLD=@S", "tulip-garden-gate"],
  ["DBPASS=@S", "raindrop55"],
  ["ADMIN_LOGIN=@S", PASSWORD],
  ["APP_SECRET=`@S`", "back-tick-77"],
  ["DB=Server=db;User Id=sa;Password=@S;", "blue-moon-12"],
  ["DATABASE_URL=postgres://u:p%40ss-Word1@h/db", "p@ss-Word1"],
  ["HOOK_URL=https://chat.example/api/webhooks/1234/@S", noise(40)],
  ["SENTRY_DSN=https://@S@o1.sentry.example/1", noise(32)],
  ['SIGNING_KEY="@S\nits-second-line"', "its-first-line"],
  ["tokens:\n  - @S", noise(20)],
])("from %j in a secret file, %j is known on its own", async (line, value) => {
  const filter = await filterIn({ ".env": line.replace("@S", () => value) });
  expect(filter(`saw ${value} there`)).toBe(`saw ${BLOT} there`);
});

test("the flags, file names and plain settings of a secret file come through", async () => {
  const text = `AUTH=disabled\nSKIP_AUTH=1\nAPI_KEY=undefined\nSSL_KEY=certs/server.key\nLANG=en_US.UTF-8
GOOGLE_APPLICATION_CREDENTIALS=service-account.json\nTOKEN_HEADER=X-Auth-Token\nPASSWORD_HASHER=argon2id
DB_PASSWORD=$OTHER_PASSWORD\nTOKENIZER=bert-base-uncased\nDOCS_URL=https://example.com/getting-started-with-it`;
  const filter = await filterIn({ ".env": `${text}\nSESSION_COOKIE_KEY=connect.sid` });
  expect(filter(`${text} connect.sid`)).toBe(`${text} connect.sid`);
});

test("ordinary code, ports and flags come through unchanged", async () => {
  const text = `
    listen(8080); if (env.DEBUG === true && NODE_ENV !== "production") connect("postgres", 86400000);
    fetch("https://api.example.com/v1"); read("./keys/a.json"); service_account smtp.example.com only-a-sample-1
    const password = form.password1; const secret = deriveSecret256(key); token = tokens[index2];
    load("user_preferences", "shop-a1b2c3-d4e5f6", "ami-0c55b159cbfafe1f0");
    password: string; submitPassword: SIGN_IN_V2_SUBMIT, apiKey: process.env.API_KEY_V2, secretKey: base64UrlKey,
    postgres://user:password@localhost:5432 postgres://u:\${PASSWORD}@db http://localhost:3000/@me git@host:a/b.git
    https://cdn:8443/a1b2c3d4e5f6a7b8@2x.png http://host:${"$"}{port}/u/me@x http://host:PORT/@me file://C:/Users/me@x
    docker://team:v1/app@sha256:0a webpack://app:///./@scope/x redis://cache:6379/0@x http://[::1]:80/a@b
    http://host:8080?mail=a@b.c ssh://git@host:22/x "sha512-${noise(90).slice(4)}==" cacheKey: "${noise(30).slice(3)}"
    Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE --password-stdin --token=$TOKEN`;
  expect((await filterIn(SECRET_FILES))(text)).toBe(text);
});

test("a secret file's diff goes, in JSON too", async () => {
  const filter = await filterIn();
  const diff = (hunk) => `--- a/.env\n+++ b/.env\n${hunk}\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\\n\n+b\n`;
  const hunk = '@@ -1 +1 @@\n-OLD="c:\\new\\\\"\n+NEW=hush';
  for (const wrap of [(text) => JSON.stringify({ text }), (text) => JSON.stringify([JSON.stringify(text)])])
    expect(filter(wrap(diff(hunk)))).toBe(wrap(diff(BLOT)));
});

test("nothing leaves through a persona or a schema, and an allowed file is sent whole", async () => {
  const r = await rig(steps(call("read_file", { path: ".env" }), call("submit_result", { result: "" })), {
    files: { ".env": `DB_PASSWORD=${PASSWORD}` },
    canPrompt: true,
  });
  const schema = { type: "string", description: `Such as ${PASSWORD}` };
  const asked = r.value(`Use ${PASSWORD}`, { persona: { system: `You know ${PASSWORD}` }, schema });
  r.agents.permit((await until(() => r.state.permissionRequests[0])).requestId, "once");
  await asked;
  const counts = r.server.requests.map(({ body }) => JSON.stringify(body).split(PASSWORD).length - 1);
  expect([counts, r.server.requests[1].results]).toEqual([[0, 1], [`1\tDB_PASSWORD=${PASSWORD}`]]);
});

test("a secret that a command has just made is known, and what was already sent stays as it was", async () => {
  const make = `node -e "fs.writeFileSync('.env', 'SECRET=' + 'Oak-' + 'Leaf-7'); console.log('Oak-' + 'Leaf-7')"`;
  const r = await rig(
    ({ results }) => (results.length ? say("done") : call("run_command", { command: make })),
    {
      settings: { allowedCommands: ["node"] },
    },
  );
  await r.value("Think of Oak-Leaf-7", { persona: { system: "Oak-Leaf-7" } });
  const [first, second] = r.server.requests;
  expect(second.results).toEqual([`Exit code 0.\nstdout:\n${BLOT}`]);
  expect(second.body.messages.slice(0, 2)).toEqual(first.body.messages);
});
