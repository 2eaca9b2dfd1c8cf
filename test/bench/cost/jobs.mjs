// Each job has its files, the same script in both dialects, and a frugal model, which reads a file only if it
// has not been shown it. `act` gets a request and gives a conversation's name and its next action.
import { BYTES_PER_TOKEN, PRICE } from "./provider.mjs";

const numbers = (count) => Array.from({ length: count }, (_, n) => n);
const pathOf = (n) => `src/part${n}.ts`;
const source = (n, lines = 150) =>
  numbers(lines)
    .map((line) => `export const value${line} = scale(${n * 31 + line}, "unit");\n`)
    .join("") + `// end of part${n}\n`;
const sources = (count, textOf) => Object.fromEntries(numbers(count).map((n) => [pathOf(n), textOf(n)]));
const objectOf = (properties) =>
  JSON.stringify({ type: "object", properties, required: Object.keys(properties) });
const META = 'export const meta = { name: "job", description: "The job" };';

const REVIEWED = 40;
const REVIEW = "`Review ${path} and report defects that you can point to by line.`";
const findingsIn = (file) => [
  `Line 3 of ${file} passes a unit that scale does not know, so the value is wrong.`,
];
/** Each file and each answer once. */
const reviewFloor = (count) =>
  numbers(count).reduce(
    (sum, n) =>
      sum +
      JSON.stringify(source(n)).length * PRICE.input +
      JSON.stringify(findingsIn(pathOf(n))).length * PRICE.output,
    0,
  ) / BYTES_PER_TOKEN;

const review = {
  files: sources(REVIEWED, source),
  ours: `const paths = ${JSON.stringify(numbers(REVIEWED).map(pathOf))};
return await Promise.all(paths.map((path) => agent(path).ask<{ findings: string[] }>(${REVIEW})));`,
  theirs: `${META}
const schema = ${objectOf({ findings: { type: "array", items: { type: "string" } } })};
return await parallel(${JSON.stringify(numbers(REVIEWED).map(pathOf))}.map((path) => () => agent(${REVIEW}, { label: path, schema })));`,
  act({ text }) {
    const [, path, part] = text.match(/Review (src\/(part\d+)\.ts)/) ?? [];
    const isShown = text.includes(`// end of ${part}`);
    return path && [path, isShown ? { submit: { findings: findingsIn(path) } } : { read: path }];
  },
  floor: reviewFloor(REVIEWED),
  again: { edit: { [pathOf(0)]: `// edited\n${source(0)}` }, floor: reviewFloor(1) },
};

const MIGRATED = 16;
const [OLD_IMPORT, NEW_IMPORT] = ["./legacy", "./units"].map((from) => `import { scale } from "${from}";`);
const CHANGE = "`Migrate ${path} to import scale from ./units.`";
const CHECK = "`Verify ${path} imports scale from ./units.`";

const migration = {
  files: sources(MIGRATED, (n) => `${OLD_IMPORT}\n${source(n)}`),
  ours: `return await Promise.all(${JSON.stringify(numbers(MIGRATED).map(pathOf))}.map(async (path) => {
  await agent("author " + path).ask(${CHANGE});
  return await agent("checker " + path).ask<{ ok: boolean }>(${CHECK});
}));`,
  theirs: `${META}
const schema = ${objectOf({ ok: { type: "boolean" } })};
return await pipeline(${JSON.stringify(numbers(MIGRATED).map(pathOf))},
  (_, path) => agent(${CHANGE}, { label: "author" }),
  (_, path) => agent(${CHECK}, { label: "checker", schema }));`,
  act({ text }) {
    const [task, verb, path, part] = text.match(/(Migrate|Verify) (src\/(part\d+)\.ts)/) ?? [];
    if (!task) return undefined;
    if (!text.includes(`// end of ${part}`)) return [task, { read: path }];
    if (verb === "Verify") return [task, { submit: { ok: true } }];
    const isEdited = /from \\+"\.\/units/.test(text);
    return [task, isEdited ? {} : { edit: [path, OLD_IMPORT, NEW_IMPORT] }];
  },
  isDone: (read) => numbers(MIGRATED).every((n) => read(pathOf(n)).startsWith(NEW_IMPORT)),
};

const BUGS = 3;
const FIX = '"Make the tests pass. They run with: node tests.mjs"';
const TESTS = `import fs from "node:fs";
for (let n = 0; n < 900; n++) console.log(\`ok \${n} - scale converts value \${n} to the unit that was asked for\`);
const broken = [0, 1, 2].find((n) => fs.readFileSync(\`src/part\${n}.ts\`, "utf8").includes("// broken"));
console.log(broken === undefined ? "900 passed" : \`not ok - src/part\${broken}.ts is broken\`);
process.exitCode = broken === undefined ? 0 : 1;
`;
const TEST = { run: "node tests.mjs" };
const mend = (n) => ({ edit: [pathOf(n), "// broken", "// mended"] });
const brokenFiles = (count) => ({ ...sources(count, (n) => `// broken\n${source(n)}`), "tests.mjs": TESTS });
const isMended = (count) => (read) => numbers(count).every((n) => read(pathOf(n)).startsWith("// mended"));

const fixTests = {
  files: brokenFiles(BUGS),
  ours: `return await agent("fixer").ask(${FIX});`,
  theirs: `${META}\nreturn await agent(${FIX}, { label: "fixer" });`,
  act({ text, results }) {
    const steps = [TEST, ...numbers(BUGS).flatMap((n) => [{ read: pathOf(n) }, mend(n), TEST])];
    return text.includes("Make the tests pass") && ["fixer", steps[results] ?? {}];
  },
  isDone: isMended(BUGS),
};

/** One small change, by one subagent or by the Expert Workflow, whose every role looks and checks as much. */
const smallChange = {
  files: { ...sources(BUGS, (n) => source(n)), ...brokenFiles(1) },
  ours: 'return await agent("worker").ask("Mend the first part.");',
  act({ text, results }) {
    const look = text.includes("// end of part0") ? undefined : { read: pathOf(0) };
    if (text.includes("You are the clarifier")) {
      const reading = {
        goal: "Mend it.",
        acceptanceCriteria: ["Tests pass."],
        assumptions: [],
        confidence: 1,
        questions: [],
      };
      return ["clarifier", look ?? { submit: { ...reading, size: "one task", files: [pathOf(0)] } }];
    }
    if (text.includes("You are the critic"))
      return [
        "critic",
        results === 0 ? TEST : { submit: { verdict: "pass", summary: "Mended.", reopen: [] } },
      ];
    const answer = text.includes("You are a worker")
      ? { submit: { outcome: "done", summary: "Mended." } }
      : {};
    return [
      "worker",
      look ?? (!text.includes("// mended") ? mend(0) : text.includes("900 passed") ? answer : TEST),
    ];
  },
  isDone: isMended(1),
};

export const JOBS = {
  review,
  migration,
  fixTests,
  smallChange,
  expert: { ...smallChange, command: ["expert", "Mend the first part."] },
};
