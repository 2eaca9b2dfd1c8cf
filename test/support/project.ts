import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import { modelsFromEnv } from "../../extension/models/providers/catalog";
import type { EventOf, RunEvent } from "../../extension/protocol/events";
import { openRuns } from "../../extension/runs/runs";
import { modelServer, type ScriptedModel } from "./modelServer";

export const DIST = path.resolve(import.meta.dirname, "../../dist");

/** Retries until `check` gives something truthy, and returns that. */
export const until = <Value>(check: () => Value | Promise<Value>) =>
  vi.waitUntil(check, { timeout: 45_000, interval: 10 });

/** One `dwf` process, with its output so far. */
export class Dwf {
  stdout = "";
  stderr = "";
  code: number | null = null;
  /** Resolves to this, once the process has ended. */
  readonly ended: Promise<Dwf>;

  constructor(readonly child: ChildProcess) {
    child.stdout!.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    child.stderr!.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    this.ended = once(child, "close").then(([code]) => Object.assign(this, { code }));
  }

  get json() {
    return JSON.parse(this.stdout);
  }

  /** With `--json`: the whole lines so far. */
  get events(): RunEvent[] {
    const lines = this.stdout.split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  get runId(): string {
    return this.all("run-started")[0].runId;
  }

  get settlement() {
    return this.all("run-settled")[0];
  }

  all<Type extends RunEvent["type"]>(type: Type) {
    return this.events.filter((event): event is EventOf<Type> => event.type === type);
  }

  /** Waits for the first such event. */
  async event<Type extends RunEvent["type"]>(type: Type, fits = (event: EventOf<Type>) => Boolean(event)) {
    let over = false;
    void this.ended.then(() => (over = true));
    await until(() => over || this.all(type).some(fits));
    const event = this.all(type).find(fits);
    if (!event) throw new Error(`dwf ended with no ${type}:\n${this.stderr}\n${this.stdout.slice(-1000)}`);
    return event;
  }

  kill(signal: NodeJS.Signals = "SIGKILL"): Promise<Dwf> {
    this.child.kill(signal);
    return this.ended;
  }
}

/** Warming the compiler's cache anew would take most of each test's time. */
function shareCompilerCache(home: string): void {
  const shared = path.resolve(DIST, "../node_modules/.cache/dwf-test");
  for (const folder of [shared, home]) fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  fs.symlinkSync(shared, path.join(home, "cache"), "junction");
}

/** A git workspace with `files` committed, a store and a scripted model. All go when the test ends. */
export async function project(files: Record<string, string> = {}, model?: ScriptedModel) {
  const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "dwf-")));
  const [root, home] = [path.join(base, "my 项目"), path.join(base, "home")];
  const server = await modelServer(model);
  const env: NodeJS.ProcessEnv = { ...process.env, ...server.env, DWF_HOME: home };
  const cleanUps: (() => unknown)[] = [];
  onTestFinished(async () => {
    await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
    server.close();
    fs.rmSync(base, { recursive: true, force: true, maxRetries: 5 });
  });

  const at = (file: string) => path.join(root, file);
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
      cwd: root,
      encoding: "utf8",
    });

  function write(file: string, content: string | Uint8Array): string {
    fs.mkdirSync(path.dirname(at(file)), { recursive: true });
    fs.writeFileSync(at(file), content);
    return file;
  }

  /** Starts a program that runs `dwf` in the end, such as a shell that sets a limit first. */
  function startProgram(program: string, args: string[]): Dwf {
    if (!fs.existsSync(path.join(home, "cache"))) shareCompilerCache(home);
    const dwf = new Dwf(spawn(program, args, { cwd: root, env }));
    cleanUps.push(() => dwf.kill());
    return dwf;
  }

  const start = (...args: string[]) => startProgram(process.execPath, [path.join(DIST, "cli.js"), ...args]);
  const startRun = (script: string, ...flags: string[]) =>
    start("run", write("flow.dwf.ts", script), "--yes", "--json", ...flags);

  fs.mkdirSync(root);
  for (const [file, content] of Object.entries(files)) write(file, content);
  git("init", "--quiet", "--initial-branch=main", "--template=");
  git("add", ".");
  git("commit", "--quiet", "--allow-empty", "--no-gpg-sign", "-m", "Start");

  return {
    root,
    home,
    server,
    /** Change it to affect later commands. */
    env,
    at,
    git,
    write,
    read: (file: string) => fs.readFileSync(at(file), "utf8"),
    exists: (file: string) => fs.existsSync(at(file)),
    startProgram,
    start,
    dwf: (...args: string[]) => start(...args).ended,
    /** Saves the script as flow.dwf.ts and starts it with `--yes --json`. */
    startRun,
    run: (script: string, ...flags: string[]) => startRun(script, ...flags).ended,
    resume: (runId: string, ...flags: string[]) => start("resume", runId, "--yes", "--json", ...flags).ended,
    show: async (runId: string) => (await start("show", runId, "--json").ended).json,
    /** The same runs from inside this process, as another window has them. */
    openRuns() {
      const runs = openRuns({
        workspace: root,
        home,
        distDir: DIST,
        models: modelsFromEnv(env),
        canPrompt: false,
      });
      cleanUps.push(() => runs.close());
      return runs;
    },
  };
}

export type Project = Awaited<ReturnType<typeof project>>;
