import { spawn } from "node:child_process";
import fs from "node:fs";
import { Validator } from "@cfworker/json-schema";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { withoutRoot } from "../../extension/app/reports/withoutRoot";
import { fencedText, inlineText, proseText } from "../../extension/wording/markdownText";
import { say } from "../support/modelServer";
import { DIST, Dwf, project } from "../support/project";

const SCHEMA = JSON.parse(
  fs.readFileSync("node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json", "utf8"),
);
const faultsIn = (log: unknown) => new Validator(SCHEMA, "7", false).validate(log).errors;
/** The lines that GitHub's runner would obey. */
const commandsIn = (text: string) => text.split(/\r\n?|\n/).filter((line) => /^\s*::|##\[/.test(line));

const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const MARKUP =
  "100% <img src=x onerror=document.title=1><script>document.title=1</script> ![p](http://127.0.0.1:9/p.png) [go](javascript:alert(1))\r\n" +
  "  ::error::forged\n::stop-commands::x ##[error]forged @octocat `a<b>`";

const returning = (value: unknown) => `return ${JSON.stringify(value)};`;
const FINDINGS = {
  conclusion: "Three defects.",
  findings: [
    {
      path: "src/订单, 100%.ts",
      line: 2,
      severity: "high",
      status: "verified",
      issue: MARKUP,
      evidence: "if (a) { b }",
    },
    { file: "./a.ts", severity: "nit", title: "Slow" },
    { where: "../elsewhere.ts:4", problem: "Outside" },
    "Has no place",
  ],
  notCovered: ["logo.png: binary"],
};

async function finished(script: string, files: Record<string, string> = {}) {
  const made = await project(files, () => say(`${MARKUP} ${TOKEN}`));
  const run = await made.run(script);
  const as = async (format: string) => (await made.dwf("show", run.runId, "--format", format)).stdout;
  return { ...made, run, as };
}

test("SARIF fits its schema, with each finding at its place", async () => {
  const log = JSON.parse(await (await finished(returning(FINDINGS))).as("sarif"));
  expect(faultsIn(log)).toEqual([]);
  expect(faultsIn({ ...log, runs: [{ ...log.runs[0], results: [{ level: "high" }] }] })).not.toEqual([]);
  const { results, invocations } = log.runs[0];
  expect(results.map(({ level, locations }) => [level, locations[0]?.physicalLocation])).toEqual([
    [
      "error",
      { artifactLocation: { uri: "src/%E8%AE%A2%E5%8D%95%2C%20100%25.ts" }, region: { startLine: 2 } },
    ],
    ["note", { artifactLocation: { uri: "a.ts" }, region: { startLine: 1 } }],
    ["warning", undefined],
  ]);
  expect(results[0].message.text).toContain("Evidence: if (a) {{ b }}");
  expect(invocations[0].toolExecutionNotifications[0].message.text).toBe("Not covered: logo.png: binary");
});

test("a run that failed is not reported as one that found nothing", async () => {
  const { as, dwf, run } = await finished(`throw new Error("boom");`);
  const log = JSON.parse(await as("sarif"));
  expect([faultsIn(log), log.runs[0].results, log.runs[0].invocations[0].executionSuccessful]).toEqual([
    [],
    undefined,
    false,
  ]);
  expect(await as("github")).toMatch(/^::error .*boom\n$/);
  expect((await dwf("show", run.runId, "--fail-on", "low")).code).toBe(1);
});

test("each finding is one annotation, and no output lets a model's text make another", async () => {
  const { as, dwf, run } = await finished(
    `log(${JSON.stringify(MARKUP)});\nawait agent("a").ask("go");\n${returning(FINDINGS)}`,
  );
  expect((await as("github")).split("\n")).toEqual([
    expect.stringMatching(
      /^::error file=src\/订单%2C 100%25\.ts,line=2,title=flow \(high%2C verified\)::100%25 .*%0AEvidence/,
    ),
    "::notice file=a.ts,title=flow (nit)::Slow",
    "::warning title=flow::../elsewhere.ts:4: Outside",
    "",
  ]);
  const others = await Promise.all([
    ...["sarif", "markdown", "html"].map(as),
    ...[["show"], ["watch"], ["show", "--ask", "a"]].map(
      async ([name, ...flags]) => (await dwf(name, run.runId, ...flags)).stdout,
    ),
    run.stdout,
  ]);
  for (const output of others) expect([output.includes("forged"), commandsIn(output)]).toEqual([true, []]);
});

test("a workspace below the repository's top gives paths from the top, however a finding names its file", async () => {
  const { write, at, env } = await project();
  write("web/flow.dwf.ts", returning({ findings: [{ path: at("web/a.ts"), line: 1, issue: "Wrong" }] }));
  const inWeb = (...args: string[]) =>
    new Dwf(spawn(process.execPath, [`${DIST}/cli.js`, ...args], { cwd: at("web"), env })).ended;
  const { runId } = await inWeb("run", "flow.dwf.ts", "--yes", "--json");
  expect((await inWeb("show", runId, "--format", "github")).stdout).toBe(
    "::warning file=web/a.ts,line=1,title=flow::Wrong\n",
  );
});

test.each([
  ["medium", [], 4],
  ["high", [], 0],
  ["low", ["--rehearse"], 0],
])("--fail-on %s %j exits with %i for a finding of medium severity", async (floor, flags, code) => {
  const { run } = await project();
  const value = {
    findings: [
      { path: "a.ts", severity: "medium" },
      { severity: "high", issue: "No place" },
    ],
  };
  expect((await run(returning(value), "--fail-on", floor, ...flags)).code).toBe(code);
});

test("no format has a secret, or the workspace's place on this machine", async () => {
  const script = `
    const said = await agent("a").ask("go");
    const setting = await files.read(".env");
    await artifact.markdown("notes", said + setting);
    artifact.table("rows", { columns: [{ field: "text" }] });
    report({ text: "x".repeat(590) + " " + said.slice(-40) }, "rows");
    return { findings: [{ path: "a.ts", line: 1, issue: said, evidence: setting }], where: await world.run("node", ["-p", "path.resolve('a.ts')"]) };`;
  const { as, root } = await finished(script, { ".env": "DB_PASSWORD=correct-horse-9-battery\n" });
  for (const output of await Promise.all(["sarif", "github", "markdown", "html"].map(as))) {
    expect(output).toContain("secret left out");
    for (const leak of ["ghp_", "correct-horse", root]) expect(output).not.toContain(leak);
  }
});

test.each([
  ["/app", 'web/app/page.tsx has "/app/login"', 'web/app/page.tsx has "/app/login"'],
  ["/src/app", "/src/app/web/src/app/page.tsx", "web/src/app/page.tsx"],
  ["/src/app", "web/src/app/page.tsx and @/src/app/a", "web/src/app/page.tsx and @/src/app/a"],
  ["/home/me/c++", "In '/home/me/c++', 见/home/me/c++/a.c", "In '.', 见a.c"],
  ["/home/me/shop", "/home/me/shop-old/a.ts", "/home/me/shop-old/a.ts"],
])("in a report from %s, %s is %s", (root, text, shown) => expect(withoutRoot(text, root)).toBe(shown));

test("the annotations of a run that went on past a failed ask say that it may have missed something", async () => {
  const { as } = await finished(
    `await Promise.allSettled([agent("a").ask<{ n: number }>("go")]);\nreturn { findings: [] };`,
  );
  expect(await as("github")).toMatch(/^::warning title=flow::Findings may be missing, since these failed: a/);
});

test("a large script's graph is its phases in a row, and tells one that only read from one never reached", async () => {
  const asks = (name: string) =>
    Array.from({ length: 13 }, (_, at) => `said += await agent("${name}${at}").ask(said);`).join("\n");
  const { run, dwf } = await project();
  const { runId } = await run(
    `phase("Read");\nlet said = (await files.glob("*")).join();\nif (said) return 1;\nphase("One");\n${asks("a")}\nphase("Two");\n${asks("b")}`,
  );
  const page = (await dwf("show", runId, "--format", "html")).stdout;
  expect(page.match(/(?<=class="(?:name|facts)">)[^<]*/g)).toEqual([
    "Read",
    "One",
    "not reached",
    "Two",
    "not reached",
  ]);
  expect(page.match(/<polyline/g)).toHaveLength(2);
});

test("Markdown lays out a report", async () => {
  const text = await (await finished(returning(FINDINGS))).as("markdown");
  const rendered = new MarkdownIt({ html: true }).render(text);
  expect(rendered.match(/(?<=<h\d>).*(?=<\/h)/g)).toEqual([
    "flow: completed",
    "Findings (4)",
    "src/订单, 100%.ts:2 · high, verified",
    "../elsewhere.ts:4",
    "a.ts · nit",
    "Not covered",
  ]);
  expect(rendered).toContain("<code>a&lt;b&gt;</code>");
});

test("any text stays text in Markdown", () => {
  const marks = [
    ..."`\\*_[]()<>!#|~&-+=:@$\n\r\t 1.a",
    "```",
    "<b>",
    "http://a.co",
    "www.a.co",
    "a@b.co",
    "::error::",
    "    ",
  ];
  const texts = fc.array(fc.constantFrom(...marks), { maxLength: 14 }).map((parts) => parts.join(""));
  const parser = new MarkdownIt({ html: true, linkify: true });
  // As on GitHub, a bare name with a dot in it is no link. Mentions and mail addresses are checked below.
  parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  const kindsIn = (markdown: string) =>
    parser
      .parse(markdown, {})
      .flatMap((token) => token.children ?? token)
      .map(({ type }) => type);
  const unwanted = (markdown: string) =>
    kindsIn(markdown).filter((kind) => !/^(paragraph|text|hardbreak|code_inline)/.test(kind));
  fc.assert(
    fc.property(texts, (text) => {
      expect(unwanted(`${proseText(text)}\n\n${inlineText(text)}`)).toEqual([]);
      expect(inlineText(text)).not.toMatch(/@\w|\bwww\./);
      expect(kindsIn(fencedText(text))).toEqual(["fence"]);
      expect(commandsIn(proseText(text))).toEqual([]);
    }),
    { seed: 21, numRuns: 3000 },
  );
});

const CHROMIUM = process.env.CHROMIUM ?? "/usr/bin/chromium";

test.skipIf(!fs.existsSync(CHROMIUM))(
  "the page shows the result, graph and cost, and neither runs nor fetches anything",
  async () => {
    const script = `
    phase("Look <b>");
    const said = await agent("读者 </text><script>").ask("go");
    await artifact.markdown("notes", "# Notes\\n" + said, { title: "<i>Notes" });
    phase("Judge");
    await agent("judge").ask(said);
    return { conclusion: said, findings: [{ path: "a.ts", line: 1, issue: said, "<u>": said }] };`;
    const { as, write, at } = await finished(script);
    // Without its policy, so that the escaping alone is tested.
    write(
      "page.html",
      (await as("html")).replace(
        /<meta http-equiv="Content-Security-Policy" content="default-src [^>]*>/,
        "<!-- lax -->",
      ),
    );
    expect(fs.readFileSync(at("page.html"), "utf8")).toContain("<!-- lax -->");
    const browser = await chromium.launch({ executablePath: CHROMIUM });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const fetched: string[] = [];
    page.on("request", (request) => fetched.push(request.url()));
    await page.goto(`file://${at("page.html")}`);
    expect([fetched.length, await page.title()]).toEqual([1, "flow"]);
    expect(await page.locator("script, img, b, i, u, a:not([href^=http])").count()).toBe(0);
    expect(await page.locator("h2").allTextContents()).toEqual([
      "Findings (1)",
      "<i>Notes",
      "Cost",
      "Graph",
      "Asks",
      "Script",
    ]);
    expect(await page.locator(".finding").textContent()).toContain("<img src=x");
    expect(await page.locator("svg text").allTextContents()).toEqual(
      expect.arrayContaining(["Look <b>", "读者 </text><script>", "judge", "1 done · 100 tokens"]),
    );
    expect(await page.locator("svg polyline").count()).toBe(1);
    expect(await page.locator(".figures").textContent()).toContain("Requests2Tokens200");
  },
);
