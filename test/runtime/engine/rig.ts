import type { RunnableScript } from "../../../extension/protocol/script";
import type { RunSettings } from "../../../extension/protocol/settings";
import { begin, finish } from "../../support/launch";
import { type Reply, say, type ScriptedModel } from "../../support/modelServer";
import { project, until } from "../../support/project";

type Script = string | RunnableScript;

/** For a script: `await codeOf(step)` is "ok", or the code of the error that it caught. */
export const CODE_OF = `
const codeOf = async (step: PromiseLike<unknown>) => {
  try { await step; return "ok"; } catch (error) { return (error as { code: string }).code; }
};
`;

/** A model that answers each <<tag>> with that tag, but only once the test has released it. */
export function gatedModel() {
  const limiters = new Map<string | undefined, { opened: Promise<Reply>; open: (reply: Reply) => void }>();
  const rateLimiterOf = (tag: string | undefined) => {
    let open!: (reply: Reply) => void;
    const opened = new Promise<Reply>((resolve) => (open = resolve));
    return limiters.get(tag) ?? limiters.set(tag, { opened, open }).get(tag)!;
  };
  const model: ScriptedModel = ({ tag }) => rateLimiterOf(tag).opened;
  return { model, release: (tag: string, reply = say(tag)) => rateLimiterOf(tag).open(reply) };
}

/** Real runs, owned by the test's process. */
export async function rig(files?: Record<string, string>, model?: ScriptedModel) {
  const workspace = await project(files, model);
  const runs = workspace.openRuns();
  return {
    ...workspace,
    runs,
    finish: (script: Script, settings?: Partial<RunSettings>) => finish(runs, script, settings),
    asked: (...tags: string[]) => until(() => tags.every((tag) => workspace.server.tags().includes(tag))),
    /** `state` is live once the first events have been published, which this waits for. */
    async begin(script: Script, settings?: Partial<RunSettings>) {
      let live;
      const { runId, settled } = await begin(runs, script, settings, (_events, state) => (live = state));
      const stop = () => runs.control(runId, { kind: "stop", reason: "user" });
      return { runId, settled, stop, state: (await until(() => live)) as Awaited<typeof settled> };
    },
    resumeToEnd: async (runId: string) => (await runs.resume(runId)).settled,
  };
}
