import { resolveArgs } from "../protocol/args";
import { messageOf } from "../base/errors";
import { Refusal } from "../protocol/errors";
import type { ModelCatalog } from "../protocol/model";
import { hasAsks, type ScriptManifest } from "../protocol/script";
import type { RunSettings } from "../protocol/settings";
import type { Launch } from "./api";

const withoutLevel = (id: string) => id.split("$")[0]!;
const withoutProvider = (id: string) => id.slice(id.indexOf("/") + 1);

/** The launch with its args and models resolved. */
export async function checkedLaunch(launch: Launch, models: ModelCatalog): Promise<Launch> {
  const { args, problems } = resolveArgs(launch.script.header, launch.args);
  if (problems.length > 0) throw new Refusal(problems.map((problem) => problem.message).join("\n"));
  return { ...launch, args, settings: await checkedSettings(launch, launch.settings, models) };
}

export async function checkedSettings(
  run: Pick<Launch, "script" | "rehearsal">,
  settings: RunSettings,
  models: ModelCatalog,
): Promise<RunSettings> {
  checkLimits(settings);
  return run.rehearsal ? settings : withModelsResolved(run.script, settings, models);
}

export function checkLimits({ concurrency, maxRequests, maxTokens, maxCost }: RunSettings): void {
  const atLeast = (name: string, value: number, least: number) => {
    if (Number.isSafeInteger(value) && value >= least) return;
    throw new Refusal(`${name} must be a whole number, ${least} or more.`);
  };
  atLeast("The concurrency", concurrency, 1);
  atLeast("The request budget", maxRequests, 0);
  atLeast("The token budget", maxTokens, 0);
  if (!(maxCost >= 0 && maxCost < Infinity))
    throw new Refusal("The cost budget must be an amount, 0 or more.");
}

/**
 * Checks that every model the script may use is there, before anything is spent. The settings that
 * come back also map each name that differs from one available id only by its provider.
 */
export async function withModelsResolved(
  script: ScriptManifest,
  settings: RunSettings,
  catalog: ModelCatalog,
): Promise<RunSettings> {
  if (!hasAsks(script)) return settings;
  if (!settings.model && script.models.length === 0) {
    throw new Refusal("This workflow asks subagents, so it needs a model. Name one, or rehearse it instead.");
  }
  const modelMap = { ...settings.modelMap };
  const unmapped = script.models.filter(
    (id) => !Object.hasOwn(modelMap, id) && !Object.hasOwn(modelMap, withoutLevel(id)),
  );
  if (unmapped.length === 0) return settings;
  const listed = await catalog.list().catch((error: unknown) => {
    throw new Refusal(`The script names models, but they could not be listed: ${messageOf(error)}`);
  });
  const available = listed.map(({ id }) => id);
  const unknown = unmapped.filter((named) => {
    const id = withoutLevel(named);
    if (available.includes(id)) return false;
    const alike = available.filter((each) => withoutProvider(each) === withoutProvider(id));
    if (alike.length === 1) modelMap[named] = alike[0] + named.slice(id.length);
    return alike.length !== 1;
  });
  if (unknown.length === 0) return { ...settings, modelMap };
  throw new Refusal(
    `The script names a model that is not available (9011): ${unknown.join(", ")}. ` +
      `Map it, in the panel or with --map-model NAMED=ID, to one that is: ${available.slice(0, 20).join(", ") || "there are none"}.`,
  );
}
