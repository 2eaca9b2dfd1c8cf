import { isJsonObject, type Json, type JsonObject } from "../../../base/json";
import { fitArgs, WHOLE_ARGS } from "../../../protocol/argRules";
import type { ScriptHeader, SiteId } from "../../../protocol/script";

interface CalledWorkflow {
  id: SiteId;
  name: string;
  header?: ScriptHeader;
}

type Script = (host: unknown) => Promise<unknown>;

const FAULTS = {
  undeclared: "is not one of its arguments",
  missing: "is required",
  mistyped: "does not have the declared type",
};

const copyOf = (value: unknown) => JSON.parse(JSON.stringify(value) ?? "null") as Json;

/** The host's part for `workflow()`. `hostFor` makes the host of one call, which `label` names uniquely. */
export function calledWorkflows(hostFor: (label: string, args: JsonObject) => unknown) {
  const scripts = new Map<SiteId, CalledWorkflow & { script: Script }>();
  const counts = new Map<string, number>();
  return {
    link: (called: CalledWorkflow, script: Script) => void scripts.set(called.id, { ...called, script }),
    workflow: (siteId: SiteId) => async (_name: unknown, given?: unknown) => {
      const { name, header, script } = scripts.get(siteId)!;
      const args = argsFor(name, header, given);
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      return await script(hostFor(count > 1 ? `${name} (${count})` : name, args));
    },
  };
}

/** A copy, as a run of its own would get. */
function argsFor(workflow: string, header: ScriptHeader | undefined, given: unknown): JsonObject {
  if (header?.takesAnyValue) return given === undefined ? {} : { [WHOLE_ARGS]: copyOf(given) };
  const values = copyOf(given) ?? {};
  if (!isJsonObject(values)) throw new TypeError(`The workflow ${workflow} takes its args as an object.`);
  const { args, faults } = fitArgs(header, values);
  if (faults.length === 0) return copyOf(args) as JsonObject;
  const reasons = faults.map(({ name, fault }) => `"${name}" ${FAULTS[fault]}`);
  throw new TypeError(`The args do not fit the workflow ${workflow}: ${reasons.join("; ")}.`);
}
