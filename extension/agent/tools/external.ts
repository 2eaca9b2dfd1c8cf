import { Validator } from "@cfworker/json-schema";
import type { JsonObject } from "../../base/json";
import type { ExternalTools, ToolSpec } from "../../protocol/model";
import { sha256 } from "../../base/hash";
import { providerParameters } from "../../models/providerSchema";
import type { Tool } from "./tool";

export function externalTool(source: ExternalTools, spec: ToolSpec, takenNames: string[]): Tool {
  return {
    spec: {
      name: providerName(spec.name, takenNames),
      description: spec.description || spec.name,
      inputSchema: providerParameters(spec.inputSchema),
    },
    async run(input, { stop, watched }) {
      const faults = faultsIn(input, spec.inputSchema);
      if (faults) throw new Error(`Bad arguments for ${spec.name}:\n${faults}`);
      return watched(spec.name, () => source.invoke(spec.name, input, stop));
    },
  };
}

function providerName(name: string, takenNames: string[]): string {
  if (/^[a-z_][\w-]{0,63}$/i.test(name) && !takenNames.includes(name)) return name;
  const digest = sha256(name).slice(0, 6);
  return `x_${name.replace(/[^\w-]/g, "_").slice(0, 55)}_${digest}`;
}

/** The editor hands a tool its input unchecked. */
function faultsIn(input: JsonObject, schema: JsonObject): string {
  try {
    const { errors } = new Validator(structuredClone(schema), "7", false).validate(input);
    return errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`).join("\n");
  } catch {
    // A fault in the other extension's schema is not the model's to repair.
    return "";
  }
}
