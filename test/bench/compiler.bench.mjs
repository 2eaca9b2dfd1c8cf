// An edit's full result (diagnostics, schemas, graphs) against a bare warm type check of the same script.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import v8 from "node:v8";

const require = createRequire(import.meta.url);
const self = fileURLToPath(import.meta.url);
const loadCompiler = () => require("../../dist/compiler.js");
const median = (samples) => samples.toSorted((a, b) => a - b)[samples.length >> 1];

const block = (
  k,
) => `interface Finding${k} { file: string; line: number; severity: "low" | "high"; note?: string }
type Verdict${k} = { ok: true; summary: string } | { ok: false; findings: Finding${k}[] };
const files${k} = await agent("planner-${k}").ask<string[]>(\`List files under \${args.root ?? "."}\`);
const verdicts${k} = await Promise.all(files${k}.map(async (file) => {
  const verdict = await agent(\`reviewer-${k}-\${file}\`, { system: "Read only" }).ask<Verdict${k}>(\`Review \${file}\`);
  return { file, verdict };
}));
const byFile${k} = new Map<string, Finding${k}[]>();
for (const { file, verdict } of verdicts${k}) {
  if (verdict.ok) log(verdict.summary);
  else byFile${k}.set(file, verdict.findings.filter((f) => f.severity === "high"));
}
const worst${k} = [...byFile${k}.values()].flat().sort((a, b) => a.line - b.line).slice(0, 5);
for (let attempt = 0; attempt < 3 && worst${k}.length > 0; attempt++) {
  try {
    if (await agent().ask<boolean>(JSON.stringify(worst${k}))) break;
  } catch (error) {
    log(error instanceof Error ? error.message : String(error));
  }
}`;

const scriptOf = (lines, edit) =>
  `${Array.from({ length: lines / 20 }, (_, k) => block(k)).join("\n")}\nlog("edit ${edit}");`;

/** Stock TypeScript at its quickest: parsed libraries kept, the old program offered, one file checked. */
function bareChecker() {
  const ts = require("typescript");
  const { ES2022 } = ts.ScriptTarget;
  const options = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    types: [],
    target: ES2022,
    lib: ["lib.es2022.d.ts"],
  };
  const facade = ["workflow", "shared"].map((part) =>
    fs.readFileSync(path.join(self, `../../../language-server/compiler/facade/${part}.d.txt`), "utf8"),
  );
  const host = ts.createCompilerHost(options);
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors;
  const readSourceFile = host.getSourceFile;
  const files = new Map([["/facade.d.ts", ts.createSourceFile("/facade.d.ts", facade.join("\n"), ES2022)]]);
  host.getSourceFile = (name, how) => files.get(name) ?? files.set(name, readSourceFile(name, how)).get(name);
  // Keeps the baseline off the disk, where it would look for replacement libraries.
  host.fileExists = host.directoryExists = () => false;
  let program;
  return (source) => {
    const file = ts.createSourceFile("/script.ts", `async function main() {\n${source}\n}`, ES2022);
    files.set("/script.ts", file);
    program = ts.createProgram(["/facade.d.ts", "/script.ts"], options, host, program);
    assert.equal(
      program.getSyntacticDiagnostics(file).length + program.getSemanticDiagnostics(file).length,
      0,
    );
  };
}

function fullChecker() {
  const { compile } = loadCompiler();
  return (source) => {
    const { check } = compile({ source });
    assert.ok(check.ok && check.graphs && !check.graphs.coarse);
  };
}

function time(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

const roles = {
  edits(lines, rounds) {
    const checkers = [fullChecker(), bareChecker()];
    const samples = Array.from({ length: rounds }, (_, edit) => {
      const source = scriptOf(lines, edit);
      return checkers.map((check) => time(() => check(source)));
    }).slice(rounds >> 1);
    return checkers.map((_, index) => median(samples.map((pair) => pair[index])));
  },
  memory(edits) {
    const check = fullChecker();
    const heapAfter = (count) => {
      for (let edit = 0; edit < count; edit++) check(scriptOf(40, `${count}-${edit}`));
      globalThis.gc();
      // V8 goes on optimising for thousands of edits. With its compilers off, the whole heap is flat.
      const code = v8.getHeapCodeStatistics().code_and_metadata_size;
      return (process.memoryUsage().heapUsed - code) / 2 ** 20;
    };
    return [heapAfter(100), heapAfter(edits)];
  },
  coldOurs: () => time(() => fullChecker()(scriptOf(40, 0))),
  coldBare: () => time(() => bareChecker()(scriptOf(40, 0))),
};

const inNewProcess = (...words) =>
  JSON.parse(
    execFileSync(process.execPath, ["--expose-gc", self, ...words.map(String)], { encoding: "utf8" }),
  );

export default async function bench({ quick }) {
  const rows = [40, 600, 2500].map((lines) => {
    const [ours, baseline] = inNewProcess("edits", lines, quick ? 12 : 60);
    const workload = `Diagnostics, schemas and graphs after an edit, ${lines.toLocaleString("en")} lines`;
    return {
      workload,
      ours,
      baseline,
      baselineName: "bare warm type check",
      unit: "ms",
      target: "≤ 1.5x",
      met: ours <= 1.5 * baseline,
    };
  });
  const edits = quick ? 200 : 1000;
  const [before, after] = inNewProcess("memory", edits);
  const cold = (role) => median(Array.from({ length: quick ? 1 : 5 }, () => inNewProcess(role)));
  return [
    ...rows,
    {
      workload: `Compiler heap after ${edits.toLocaleString("en")} more edits, without V8's compiled code`,
      ours: after,
      baseline: before,
      baselineName: "after the first 100",
      unit: "MiB",
      target: "≤ 1.1x",
      met: after <= 1.1 * before,
    },
    {
      workload: "Load the compiler and check 40 lines, no code cache",
      ours: cold("coldOurs"),
      baseline: cold("coldBare"),
      baselineName: "bare cold type check",
      unit: "ms",
    },
  ];
}

if (process.argv[1] === self) {
  const [role, ...numbers] = process.argv.slice(2);
  console.log(JSON.stringify(roles[role](...numbers.map(Number))));
}
