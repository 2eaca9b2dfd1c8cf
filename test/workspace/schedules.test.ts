// DWF_SCHEDULES=10000 for the full proof; DWF_SEED to start from one schedule.
import { execFileSync, fork, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import * as esbuild from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { pick as pickFrom, seeded } from "../runtime/engine/simulation/random";

const SCHEDULES = Number(process.env.DWF_SCHEDULES ?? 60);
const FIRST_SEED = Number(process.env.DWF_SEED ?? 1);
/** A subagent that takes longer than this to reach its next gate is waiting for a file's lock. */
const BLOCKED_MS = 3;
const canLimitFiles = spawnSync("prlimit", ["--version"]).status === 0;

/** A run's process, as the test sees it. The journal is kept here, so that it outlives a kill. */
class Run {
  gates = new Map();
  open = new Set();
  unfinished = [];
  history = [];
  wake = () => {};

  constructor(readonly program) {
    this.spawn();
  }

  spawn() {
    this.child = fork(this.program, { stdio: ["pipe", "inherit", "inherit", "ipc"], execArgv: [] });
    this.child.on("message", ({ event, gate, token, result }) => {
      if (event) return void this.history.push(event);
      if (gate) this.gates.set(token, gate);
      else this.open.delete(token);
      if (result?.kind === "settled") this.results.set(token, result.outcome);
      this.wake();
    });
  }

  begin(root, tasks) {
    Object.assign(this, { root, tasks, history: [], results: new Map() });
  }

  /** Starts or resumes, if no session is under way. False once every ask is settled. */
  goOn() {
    const tasks = this.tasks.filter(({ token }) => !this.results.has(token));
    if (this.open.size === 0 && tasks.length > 0) {
      this.open = new Set(tasks.map(({ token }) => token));
      this.child.send({ start: { root: this.root, tasks, history: this.history } });
    }
    return this.open.size > 0;
  }

  get renaming() {
    return [...this.gates].find(([, gate]) => gate === "rename")?.[0];
  }

  async release(token) {
    const gate = this.gates.get(token);
    this.gates.delete(token);
    if (gate === "rename") this.child.stdin.write("x");
    else this.child.send({ release: token });
    const deadline = gate === "reply" ? performance.now() + BLOCKED_MS : Infinity;
    while (this.open.has(token) && !this.gates.has(token) && performance.now() < deadline) await this.news();
  }

  news() {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, BLOCKED_MS);
      this.wake = () => (clearTimeout(timer), resolve());
    });
  }

  limitFiles(bytes) {
    execFileSync("prlimit", ["--pid", `${this.child.pid}`, `--fsize=${bytes}:`]);
  }

  async kill() {
    this.child.kill("SIGKILL");
    await once(this.child, "close");
    this.gates.clear();
    this.open.clear();
    this.spawn();
  }
}

async function playSchedule(seed, runs, root, tally) {
  const random = seeded(seed);
  const pick = (items) => pickFrom(random, items);
  const files = ["a", "new"].slice(0, pick([1, 1, 2]));
  const expected = { a: ["first"], new: [] };
  fs.mkdirSync(root);
  fs.writeFileSync(path.join(root, "a"), "first\n");
  for (const [index, run] of runs.entries()) {
    const task = (_, n) => ({ token: `run${index}-${n}.`, path: pick(files), tool: pick(["edit", "write"]) });
    run.begin(root, Array.from({ length: pick([1, 2]) }, task));
    for (const { token, path } of run.tasks) expected[path].push(token);
  }

  function save(name, token) {
    const file = path.join(root, name);
    const text = `${fs.existsSync(file) ? fs.readFileSync(file, "utf8") : ""}${token}\n`;
    const target = pick([file, `${file}~`]);
    fs.writeFileSync(target, text);
    fs.renameSync(target, file);
    expected[name].push(token);
  }

  const left = { saves: pick([0, 1, 2, 3]), kills: pick([0, 0, 0, 0, 1]), shortWrites: pick([0, 0, 1]) };
  const spend = (kind, chance) =>
    left[kind] > 0 && random(100) < chance * 100 && (left[kind]--, ++tally[kind]);
  while (runs.map((run) => run.goOn()).includes(true)) {
    const ready = runs.flatMap((run) =>
      (run.renaming ? [run.renaming] : [...run.gates.keys()].sort()).map((token) => ({ run, token })),
    );
    if (ready.length === 0) {
      await Promise.race(runs.map((run) => run.news()));
      continue;
    }
    const { run, token } = pick(ready);
    // No system call both checks and renames, so a save in the microseconds between the two is out of reach.
    if (!runs.some((each) => each.renaming) && spend("saves", 0.12)) save(pick(files), `save${left.saves}.`);
    else if (spend("kills", 0.08)) await run.kill();
    else if (canLimitFiles && run.gates.get(token) === "write" && spend("shortWrites", 0.5)) {
      run.limitFiles(pick([0, 3, 8]));
      await run.release(token);
      run.limitFiles("unlimited");
    } else await run.release(token);
  }

  const linesOf = (name) => fs.readFileSync(path.join(root, name), "utf8").split("\n").slice(0, -1).sort();
  expect(
    {
      outcomes: runs.flatMap((run) => [...run.results.values()]).filter(({ value }) => value !== "done"),
      files: Object.fromEntries(fs.readdirSync(root).map((name) => [name, linesOf(name)])),
    },
    `DWF_SEED=${seed}`,
  ).toEqual({
    outcomes: [],
    files: Object.fromEntries(
      Object.entries(expected).flatMap(([name, lines]) => (lines.length ? [[name, lines.sort()]] : [])),
    ),
  });
  fs.rmSync(root, { recursive: true });
}

test.skipIf(process.platform === "win32")(
  "every confirmed edit and every save survives other subagents, a second process, kills and short writes",
  async () => {
    const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "dwf-schedules-")));
    const outfile = path.join(folder, "run.cjs");
    const entryPoints = [path.join(import.meta.dirname, "schedules/runProcess.ts")];
    await esbuild.build({
      entryPoints,
      outfile,
      bundle: true,
      platform: "node",
      external: ["jschardet", "iconv-lite"],
    });
    const runs = [new Run(outfile), new Run(outfile)];
    onTestFinished(() => {
      for (const { child } of runs) child.kill("SIGKILL");
      fs.rmSync(folder, { recursive: true, force: true });
    });
    const tally = { saves: 0, kills: 0, shortWrites: 0 };
    for (let seed = FIRST_SEED; seed < FIRST_SEED + SCHEDULES; seed++)
      await playSchedule(seed, runs, path.join(folder, `${seed}`), tally);
    if (process.env.DWF_SCHEDULES) console.log(`${SCHEDULES} schedules:`, tally);
  },
  SCHEDULES * 2000 + 30_000,
);
