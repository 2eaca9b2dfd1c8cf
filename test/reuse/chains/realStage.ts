// Everything is real but the model: git, ripgrep, checkpoints, commands, the sandbox and the journal.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { RunnableScript } from "../../../extension/protocol/script";
import { openRuns } from "../../../extension/runs/runs";
import { scriptOf } from "./programs";
import { type OpenStage, writeFiles } from "./stage";

const TOOLS = `case $1 in
  check) for file in a.txt b.txt c.txt out; do read -r line < $file; printf '%s|' "$line"; done; printf %s "$(git rev-list --count HEAD)" ;;
  put) printf %s "$3" > "$2" ;;
  format) printf tidy > c.txt ;;
  build) printf %s "$2" > out ;;
  flaky) test -e installed ;;
esac`;

/** With `fixed`, the steps are its args, which spares a compilation for each amend. */
export function realStage(
  distDir: string,
  compiled: (source: string) => RunnableScript,
  fixed?: RunnableScript,
): OpenStage {
  return (models) => {
    const base = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-"));
    const root = path.join(base, "work");
    fs.mkdirSync(root);
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
        cwd: root,
        encoding: "utf8",
      });
    git("init", "-q");
    writeFiles(root, { "tools.sh": TOOLS, ".gitignore": "out\ninstalled\n" });
    const runs = openRuns({
      workspace: root,
      home: path.join(base, "home"),
      distDir,
      models,
      canPrompt: false,
    });
    return {
      root,
      runs,
      eventsOf: async (runId) => (await runs.load(runId)).events,
      scriptFor(steps) {
        writeFiles(root, { "w.dwf.ts": scriptOf(steps) });
        const scriptPath = path.join(root, "w.dwf.ts");
        if (fixed) return { script: fixed, args: { steps: steps as never }, scriptPath };
        return { script: compiled(scriptOf(steps)), args: {}, scriptPath };
      },
      commit: () => void (git("add", "."), git("commit", "-qm", "Next", "--allow-empty")),
      head: () => git("rev-list", "--count", "HEAD").trim(),
      close: () => runs.close().then(() => fs.rmSync(base, { recursive: true, maxRetries: 5 })),
    };
  };
}
