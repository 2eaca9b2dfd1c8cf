// npm run bench [-- --quick] [suite…]
// A suite is a NAME.bench.mjs here whose default export gives rows. One that rests on a scripted model
// says so with `export const scripted = true`, or with `scripted: true` on the rows that do.
import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";

const SUFFIX = ".bench.mjs";
const root = path.resolve(import.meta.dirname, "../..");
const { values: flags, positionals: named } = parseArgs({
  options: { quick: { type: "boolean", default: false } },
  allowPositionals: true,
});

/** Each suite has a process of its own, so that none inherits another's heap or warm code. */
async function measure(suite) {
  console.error(`Measuring ${suite}…`);
  const child = fork(import.meta.filename, [suite, ...(flags.quick ? ["--quick"] : [])], { cwd: root });
  let rows;
  child.on("message", (message) => (rows = message));
  await once(child, "close");
  if (!rows) process.exitCode = 1;
  if (rows?.length) return rows;
  return [{ workload: `The ${suite} suite: ${rows ? "not measured on this machine" : "failed"}` }];
}

function figure(value, unit) {
  if (typeof value !== "number") return "";
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return `${value.toLocaleString("en", digits)}${/^[x%]$/.test(unit) ? "" : " "}${unit}`;
}

function table(rows) {
  const header = ["Workload", "Ours", "Beside", "Target", "Met"];
  const cells = rows.map(({ workload, scripted, ours, baseline, baselineName, unit, target, met }) => [
    workload + (scripted ? " †" : ""),
    figure(ours, unit),
    [figure(baseline, unit), baselineName].filter(Boolean).join(", "),
    target ?? "",
    met === undefined ? "" : met ? "yes" : "NO",
  ]);
  const widths = header.map((_, column) => Math.max(...[header, ...cells].map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  return [header, widths.map((width) => "-".repeat(width)), ...cells].map(line).join("\n");
}

async function main() {
  const suites = fs
    .readdirSync(import.meta.dirname)
    .filter((name) => name.endsWith(SUFFIX))
    .map((name) => name.slice(0, -SUFFIX.length));
  const unknown = named.filter((name) => !suites.includes(name));
  if (unknown.length > 0) {
    console.error(`There is no suite ${unknown.join(" or ")}. There are: ${suites.join(", ")}.`);
    process.exit(2);
  }
  const [load] = os.loadavg();
  execFileSync(process.execPath, ["esbuild.config.mjs"], { cwd: root, stdio: "inherit" });
  const rows = [];
  for (const suite of named.length > 0 ? named : suites) rows.push(...(await measure(suite)));
  console.log(`\n${table(rows)}\n`);
  if (rows.some((row) => row.scripted)) console.log("† Rests on a scripted model. No row uses a live one.");
  console.log(
    `Node ${process.version} on ${os.type()} ${os.arch()}, ${os.availableParallelism()} cores (${os.cpus()[0]?.model}), ` +
      `load ${load.toFixed(1)} at the start.${flags.quick ? " A quick run: fewer sizes and repeats." : ""}`,
  );
}

if (process.send) {
  const suite = await import(`./${named[0]}${SUFFIX}`);
  const rows = (await suite.default(flags)).map((row) => ({ scripted: suite.scripted, ...row }));
  process.send(rows, () => process.exit());
} else {
  await main();
}
