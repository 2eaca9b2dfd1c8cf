// Ten workflows in Claude Code's dialect, one scripted model for them all, and what each must return.
import fs from "node:fs";
import path from "node:path";
import { call, refuse, type Reply, say, type SeenRequest } from "../support/modelServer";

const FIXTURES = path.resolve(import.meta.dirname, "../fixtures/claude");

/** The fixtures, as files under `folder`. */
export const fixtures = (folder = ".claude") =>
  Object.fromEntries(
    fs
      .readdirSync(FIXTURES, { recursive: true, encoding: "utf8" })
      .filter((file) => path.extname(file))
      .map((file) => [path.join(folder, file), fs.readFileSync(path.join(FIXTURES, file), "utf8")]),
  );

export const PROJECT = { "src/cart.js": "module.exports = {};\n", "src/tax.js": "module.exports = {};\n" };

/** What differs between the systems: the names and inputs of their tools. */
export interface Tools {
  submit(value: unknown): Reply;
  run(command: string): Reply;
}

export const OUR_TOOLS: Tools = {
  submit: (result) => call("submit_result", { result }),
  run: (command) => call("run_command", { command }),
};

const REFUSED = Symbol("refused");
const finding = (file: string, title: string) => ({ file, line: 1, title, severity: "high" });
const question = (text: string, ...parts: unknown[]) => ({ text, parts });
const AS_TESTER = "git -c user.name=test -c user.email=test@example.com";

/** By the task's words: its answer, and any commands to run first. The first that matches applies. */
const RULES: [RegExp, (...found: string[]) => unknown, ((...found: string[]) => string[])?][] = [
  [
    /Review the changes since v1 for (\w+)/,
    (angle) => ({
      findings: {
        correctness: [finding("src/cart.js", "Total ignores tax"), finding("src/tax.js", "Rate is stale")],
        security: [finding("src/cart.js", "Price comes from the client")],
        tests: [],
      }[angle],
    }),
  ],
  [/refute this finding: (.+?),/, (title) => ({ real: !title.includes("stale"), why: `Read ${title}` })],
  [
    /Hunt for bugs in (.+?), round (\d)/,
    (lens, round) => ({ bugs: Number(round) < 3 ? ["lost write", `${lens} ${round}`] : ["lost write"] }),
  ],
  [/Design dark mode to be (\w+)/, (aim) => (aim === "fast" ? REFUSED : `A ${aim} design`)],
  [/Judge these designs/, () => ({ winner: "safe", scores: { simple: 6, safe: 8.5 } })],
  [
    /Migrate the module (\w+)/,
    (name) => ({ branch: `esm/${name}`, committed: true }),
    (name) => [
      `git checkout -b esm/${name}`,
      `git mv src/${name}.js src/${name}.mjs`,
      `${AS_TESTER} commit -m ${name}`,
    ],
  ],
  [
    /Merge these branches .*?: (\S+ \S+)/,
    () => "Merged.",
    (branches) => [`${AS_TESTER} merge --no-edit ${branches}`],
  ],
  [/List the routes/, () => ({ routes: ["/login", "/export", "/health"] })],
  [
    /Audit the route \/(\w+)/,
    (route) => (route === "export" ? REFUSED : { risks: route === "login" ? ["No rate limit"] : [] }),
  ],
  [
    /Sort this report: (\w+)/,
    (word) =>
      ({
        Crash: { kind: "bug", duplicateOf: null },
        Again: { kind: "bug", duplicateOf: 11 },
        Buy: { kind: "spam", duplicateOf: null },
      })[word] ?? REFUSED,
  ],
  [/Draft a reply to this (\w+)/, (kind) => `Thanks for the ${kind} report.`],
  [/Shorten this to one line: Much about (\w+)/, (area) => `Better ${area}`],
  [/Summarise what changed in (\w+)/, (area) => `Much about ${area}`],
  [/Give this release a title/, () => "Spring cleaning"],
  [
    /Break down this question: (.+)/,
    (text) => ({ root: question(text, question("io", question("disk"), question("net")), question("cpu")) }),
  ],
  [/Second try\. Look up: net/, () => "net again"],
  [/Look up: (\w+)/, (topic) => (topic === "net" ? REFUSED : `${topic} facts`)],
  [/Combine, for ".+?": (.+)/, (parts) => `(${parts})`],
  [
    /Voter (\d): is the test "(\w+)"/,
    (seat, test) => ({ flaky: test === "upload" ? seat !== "2" : seat === "2" }),
  ],
  [/Explain why "(\w+)"/, (test) => `${test} races a timer`],
];

export function scriptedModel({ submit, run }: Tools) {
  return ({ text, body }: SeenRequest): Reply => {
    const rule = RULES.find(([words]) => words.test(text));
    if (!rule) return refuse(400, "no_rule");
    const [words, answerOf, commandsOf] = rule;
    const found = words.exec(text)!.slice(1);
    const command = commandsOf?.(...found)[body.messages.filter(({ role }) => role === "tool").length];
    const answer = answerOf(...found);
    if (command) return run(command);
    return answer === REFUSED
      ? refuse(400, "bad_request")
      : typeof answer === "string"
        ? say(answer)
        : submit(answer);
  };
}

const issues = ["Crash on save", "Again it crashes", "Buy followers", "Unreadable"].map((title, at) => ({
  id: 11 + at,
  title,
}));
const confirmed = (angle: string, title: string) => ({
  ...finding("src/cart.js", title),
  angle,
  real: true,
  why: `Read ${title}`,
});

/** `files` must be in the workspace afterwards. */
export const CASES: { name: string; args?: unknown; value: unknown; files?: string[] }[] = [
  {
    name: "review-changes",
    args: { base: "v1" },
    value: {
      findings: [
        confirmed("correctness", "Total ignores tax"),
        confirmed("security", "Price comes from the client"),
      ],
      refuted: 1,
    },
  },
  {
    name: "bug-hunt",
    value: {
      rounds: 4,
      bugs: ["concurrency 1", "concurrency 2", "error handling 1", "error handling 2", "lost write"],
    },
  },
  {
    name: "design-panel",
    args: "dark mode",
    value: { winner: "safe", design: "A safe design", scores: { simple: 6, safe: 8.5 } },
  },
  {
    name: "migrate-modules",
    args: { modules: ["cart", "tax"] },
    value: { merged: ["esm/cart", "esm/tax"], report: "Merged." },
    files: ["src/cart.mjs", "src/tax.mjs"],
  },
  { name: "security-audit", value: { "/login": ["No rate limit"], "/export": "not audited", "/health": [] } },
  {
    name: "triage-issues",
    args: JSON.stringify({ issues }),
    value: {
      replies: [
        { n: 1, id: 11, text: "Thanks for the bug report." },
        { n: 2, id: 12, text: "Duplicate of #11" },
        null,
        null,
      ],
      skipped: [13, 14],
    },
  },
  { name: "summarise-area", args: "cli", value: { area: "cli", text: "Better cli" } },
  {
    name: "release-notes",
    value: "# Spring cleaning\n- api: Better api\n- storage: Better storage\n- docs: Better docs",
  },
  { name: "research-question", args: "Why is it slow?", value: "((disk facts + net again) + cpu facts)" },
  {
    name: "flaky-tests",
    args: ["login", "upload"],
    value: {
      voters: 3,
      flaky: ["upload"],
      reasons: ["UPLOAD RACES A TIMER"],
      spentSome: true,
      unlimited: true,
    },
  },
];
