// The tools that an agent can call, whichever host serves them. `npm run build` writes them into package.json.
import { textFilter } from "../../agent/secretFilter";
import { worldOf } from "../../runs/workspaceWorld";
import { isJsonObject, type Json } from "../../base/json";
import type { JsonSchema } from "../../base/schema";
import { conform, describeViolations } from "../../base/validate";
import { clip } from "../../models/tokens";
import { Refusal } from "../../protocol/errors";
import * as launchTools from "./launchTools";
import { rehearseWorkflow } from "./rehearseTool";
import * as runTools from "./runTools";
import { RESULT_BYTES } from "./runText";
import * as scriptTools from "./scriptTools";
import { type AgentTool, orDeclined, type ToolHost } from "./tool";

export const TOOLS: AgentTool[] = [
  launchTools.createWorkflow,
  launchTools.amendWorkflow,
  runTools.resumeWorkflowRun,
  rehearseWorkflow,
  scriptTools.evalWorkflowSnippet,
  scriptTools.saveWorkflow,
  scriptTools.listSavedWorkflows,
  runTools.listWorkflowRuns,
  runTools.getWorkflowRun,
  runTools.waitForWorkflowRun,
  runTools.stopWorkflowRun,
  runTools.resolveWorkflowQuestion,
  scriptTools.fillWorkflowHole,
  scriptTools.listModels,
  scriptTools.readAuthoringGuide,
];

export function inputSchemaOf({ properties, required }: AgentTool): JsonSchema {
  return { type: "object", properties, ...(required && { required }) };
}

/** Gives the text for the model, or rejects with a `Refusal` whose message is for the model. */
export async function callTool(
  host: ToolHost,
  name: string,
  input: unknown,
  signal: AbortSignal,
): Promise<string> {
  const tool = TOOLS.find((each) => each.name === name);
  if (!tool) throw new Refusal(`There is no tool ${name}.`);
  const schema: JsonSchema = { ...inputSchemaOf(tool), additionalProperties: false };
  const { value, violations } = conform(schema, (input ?? {}) as Json);
  if (violations.length > 0) {
    const fields = Object.keys(tool.properties).join(", ") || "nothing";
    throw new Refusal(`Bad input for ${name}, which takes ${fields}:\n${describeViolations(violations)}`);
  }
  const nulls = isJsonObject(input) ? Object.keys(input).filter((key) => input[key] === null) : [];
  const call = async () => tool.run(value as never, { host, signal, nulls });
  const text = await call().catch(async (error: unknown) => {
    if (error instanceof Refusal) error.message = await withoutSecrets(host, error.message);
    return orDeclined(error);
  });
  return clip(await withoutSecrets(host, text), RESULT_BYTES + 200);
}

/** The caller's model is not ours to filter, and a result or an error may quote any file. */
async function withoutSecrets(host: ToolHost, text: string): Promise<string> {
  const filters = await Promise.all(
    (await host.projects()).map((project) => textFilter(worldOf(project), project.models)),
  );
  return filters.reduce((filtered, filter) => filter(filtered), text);
}
