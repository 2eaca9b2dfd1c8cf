import { Declined } from "../../extension/app/person";
import { modelsFromEnv } from "../../extension/models/providers/catalog";
import { DEFAULT_SETTINGS } from "../../extension/protocol/settings";
import { compile, fillHole } from "../../language-server/compiler";
import { DIST, project } from "../support/project";

/** A host of the test's own, on real runs. Its person notes each question, and says `agrees`. */
export async function hosted(...args: Parameters<typeof project>) {
  const p = await project(...args);
  const user = { agrees: true, asked: [] };
  const ask = async (question) => {
    user.asked.push(question);
    if (!user.agrees) throw new Declined();
  };
  const app = {
    name: "folder",
    workspace: p.root,
    distDir: DIST,
    models: modelsFromEnv(p.env),
    canPrompt: false,
    runs: p.openRuns(),
    person: { confirm: ask, approveCode: ask },
    compile: async (request) => compile(request),
    fillHole: async ({ source, holeId, body }) => fillHole(source, holeId, body),
    listsEveryModel: false,
    defaultSettings: async () => ({ ...DEFAULT_SETTINGS, model: "scripted" }),
    rememberModelMap() {},
    requireTrust() {},
    follow: (begin) => begin(() => {}),
  };
  return { ...p, app, user, stateOf: async (runId) => (await app.runs.load(runId)).state };
}
