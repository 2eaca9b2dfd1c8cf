import * as vscode from "vscode";
import { clip } from "../../models/tokens";
import { conform, describeViolations } from "../../base/validate";
import { guidePage } from "../../app/authoring/guide";
import { RESULT_BYTES, savedText } from "../../app/tools/runText";
import { Refusal } from "../../protocol/errors";
import { isJsonObject, type Json } from "../../base/json";
import { allSaved } from "../saved/savedTree";
import { amendWorkflow } from "./amendTool";
import { modelWords } from "../../wording/models";
import type { ChatParts } from "./parts";
import { getRun, listRuns, resolveQuestion, resumeRun, stopRun, waitForRun } from "./runTools";
import { createWorkflow, evalSnippet, fillWorkflowHole, saveWorkflowTool } from "./scriptTools";
import { signalOf } from "./signal";
import type { DeclaredTool } from "./toolManifest";

type Handler = (
  parts: ChatParts,
  input: never,
  signal: AbortSignal,
  nulls: string[],
) => string | Promise<string>;

// None of them asks through `confirmationMessages`, which a setting can answer in the user's place.
const HANDLERS: Record<string, Handler> = {
  dwf_createWorkflow: createWorkflow,
  dwf_amendWorkflow: amendWorkflow,
  dwf_resumeWorkflowRun: resumeRun,
  dwf_evalWorkflowSnippet: evalSnippet,
  dwf_saveWorkflow: saveWorkflowTool,
  dwf_listSavedWorkflows: async ({ services }) => savedText(await allSaved(services)),
  dwf_listWorkflowRuns: listRuns,
  dwf_getWorkflowRun: getRun,
  dwf_waitForWorkflowRun: waitForRun,
  dwf_stopWorkflowRun: stopRun,
  dwf_resolveWorkflowQuestion: resolveQuestion,
  dwf_fillWorkflowHole: fillWorkflowHole,
  dwf_listModels: async ({ services }) =>
    (await services.models.list())
      .map((model) => `${model.id} (${model.name}): ${modelWords(model)}`)
      .join("\n") || "No model is available.",
  dwf_readAuthoringGuide: (_parts, { page }: { page?: string }) => guidePage(page),
};

export async function invokeTool(
  parts: ChatParts,
  { name, inputSchema }: DeclaredTool,
  input: unknown,
  token: vscode.CancellationToken,
): Promise<vscode.LanguageModelToolResult> {
  const { value, violations } = conform(
    { ...inputSchema, additionalProperties: false },
    (input ?? {}) as Json,
  );
  if (violations.length > 0) {
    const fields = Object.keys(inputSchema.properties ?? {}).join(", ") || "nothing";
    throw new Refusal(`Bad input for ${name}, which takes ${fields}:\n${describeViolations(violations)}`);
  }
  const nulls = isJsonObject(input) ? Object.keys(input).filter((key) => input[key] === null) : [];
  const text = await HANDLERS[name]!(parts, value as never, signalOf(token), nulls);
  return new vscode.LanguageModelToolResult([
    new vscode.LanguageModelTextPart(clip(text, RESULT_BYTES + 200)),
  ]);
}
