import { onTestFinished } from "vitest";
import { modelsFromEnv } from "../../extension/models/providers/catalog";
import type { ReuseChoices } from "../../extension/protocol/reuse";
import { reasonWords } from "../../extension/wording/reuse";
import type { RunSettings } from "../../extension/protocol/settings";
import type { Launch, RunsHost } from "../../extension/runs/api";
import { openRuns } from "../../extension/runs/runs";
import { finish, launchOf } from "../support/launch";
import { call, never, say, type ScriptedModel } from "../support/modelServer";
import { DIST, project } from "../support/project";

export const sources = Object.fromEntries(
  ["a", "b", "c"].map((name) => [`src/${name}.txt`, `bug in ${name}`]),
);

export const review = (ending = "briefly") => `
  const paths = await files.glob("src/*.txt");
  const notes = await Promise.all(paths.map((path) => agent("review " + path).ask("<<read " + path + ">>")));
  return await agent("writer").ask("<<sum>> ${ending} " + notes.join());`;

/** Obeys `<<verb path>>`, and answers with what its tool gave back. */
export const worker: ScriptedModel = ({ tag = "", results }) => {
  const [verb, path] = tag.split(" ");
  const action = {
    read: call("read_file", { path }),
    fix: call("edit_file", { path, oldText: "bug", newText: "fix" }),
    polish: call("edit_file", { path, oldText: "fix", newText: "fix!" }),
    put: call("write_file", { path, content: "put" }),
    grep: call("search", { pattern: path }),
    make: call("run_command", { command: `git config --file ${path} made.by command` }),
    test: call("run_command", { command: "git --version" }),
  }[verb];
  if (verb === "hang") return never();
  // A write over a file that it has not read is refused, with the file's text.
  if (verb === "put" && results.length === 1 && results[0].includes("Nothing was written")) return action!;
  return action && results.length === 0 ? action : say(results[0] ?? `did ${tag}`);
};

/** A project whose runs are started and amended from inside this process. */
export async function lineage(
  files: Record<string, string> = sources,
  model: ScriptedModel = worker,
  host: Partial<RunsHost> = {},
) {
  const p = await project(files, model);
  const { root: workspace, home } = p;
  const runs = openRuns({
    workspace,
    home,
    distDir: DIST,
    models: modelsFromEnv(p.env),
    canPrompt: false,
    ...host,
  });
  onTestFinished(() => runs.close());

  async function successorOf(runId: string, script?: string, changes?: Partial<RunSettings>) {
    const { origin, settings } = (await runs.load(runId)).state;
    return launchOf(script ?? origin!.script, { ...settings, ...changes });
  }

  async function startAmend(
    runId: string,
    script?: string,
    options: { settings?: Partial<RunSettings> } & Pick<Launch, "askAgain" | "fresh"> & ReuseChoices = {},
  ) {
    const { settings, askAgain, fresh, ...choices } = options;
    const launch = await successorOf(runId, script, settings);
    p.server.requests.length = 0;
    return runs.amend(runId, { ...launch, askAgain, fresh }, choices);
  }

  return {
    ...p,
    runs,
    planOf: async (runId: string, script?: string) =>
      runs.planAmend(runId, await successorOf(runId, script), true),
    run: (script: string, settings?: Partial<RunSettings>) => finish(runs, script, settings),
    startAmend,
    async amend(...args: Parameters<typeof startAmend>) {
      const state = await (await startAmend(...args)).settled;
      return { ...state, asked: [...new Set(p.server.tags())].sort() };
    },
    /** For each step, its fate or why it runs again. */
    async plan(runId: string, script?: string) {
      const { steps } = await runs.planAmend(runId, await successorOf(runId, script), true);
      return Object.fromEntries(
        steps.map((step) => [step.label, step.fate === "again" ? reasonWords(step.reason!) : step.fate]),
      );
    },
  };
}
