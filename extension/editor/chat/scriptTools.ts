import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { abortable } from "../../base/signals";
import { createDraft, scriptName } from "../../app/scripts/drafts";
import { diagnosticsText } from "../../app/scripts/scriptFacts";
import { trySnippet } from "../../app/authoring/snippetTrial";
import { Refusal } from "../../protocol/errors";
import type { JsonObject } from "../../base/json";
import type { ScriptHeader } from "../../protocol/script";
import type { RunSettings } from "../../protocol/settings";
import { commandsOf } from "../../wording/words";
import { findSaved, noHeader, savedNames, type Scope } from "../../app/saved/library";
import { confirmFill, prepareFill } from "../holes/codeFill";
import { saveWorkflow } from "../saved/save";
import type { EditorServices } from "../services";
import { requireFolders, requireTrust } from "../workspaceGuards";
import { resolveArgs } from "./english";
import type { ChatParts } from "./parts";
import { approveCode } from "../ui/codeReview";
import { currentFolder, onlyFolderWhere, scriptFiles, scriptPathOf, worldIn } from "./workspace";

export const DECLINED =
  "The user declined, so nothing was done. Ask what they want changed; do not simply try again.";

export interface SettingsInput {
  max_concurrency?: number;
  subagent_model?: string;
}

/** Models fill in fields that they do not mean with empty text, which counts as left out. */
export function requireOneOf(fields: Record<string, unknown>): void {
  if (Object.values(fields).filter(Boolean).length === 1) return;
  throw new Refusal(`Give exactly one of ${Object.keys(fields).join(", ")}.`);
}

/** Of two fields, the first is a script's text and the second its path. */
async function scriptOf(services: EditorServices, fields: Record<string, string | undefined>) {
  requireOneOf(fields);
  const [inline, given] = Object.values(fields);
  if (inline) return { source: inline };
  const file = await scriptPathOf(services, given!);
  return { source: scriptFiles.read(file), uri: vscode.Uri.file(file) };
}

export async function settingsOf(
  { models }: EditorServices,
  input: SettingsInput,
): Promise<Partial<RunSettings>> {
  const { max_concurrency: concurrency, subagent_model: model } = input;
  const available = model ? (await models.list()).map(({ id }) => id) : [];
  if (model && !available.includes(model)) {
    throw new Refusal(`There is no model ${model}. Available: ${available.join(", ") || "none"}.`);
  }
  return { ...(concurrency && { concurrency }), ...(model && { model }) };
}

/** `errors` is what to tell the model if the file cannot run. */
export async function checkFile(services: EditorServices, file: string) {
  const source = scriptFiles.read(file);
  const { check } = await services.compile({ source });
  // The model sends this path back, and in several folders a relative one could name another's file.
  const shownPath = requireFolders().length > 1 ? file : vscode.workspace.asRelativePath(file, false);
  const listed = diagnosticsText(shownPath, source, check.diagnostics);
  const errors = `Nothing was started. Edit ${shownPath}, then call again with that path. dwf_readAuthoringGuide has the rules.\n${listed}`;
  return { header: check.header, shownPath, listed, errors: check.ok ? undefined : errors };
}

interface CreateInput extends SettingsInput {
  script?: string;
  path?: string;
  saved?: { name: string; args?: JsonObject; scope?: Scope };
  args?: JsonObject;
  name?: string;
}

/** Waits until the panel closes, and gives the id of the run that the user approved there. */
export function approvedRun(
  signal: AbortSignal,
  open: (onClosed: (runId?: string) => void) => Promise<void>,
): Promise<string | undefined> {
  return abortable(signal, () => new Promise((onClosed, reject) => void open(onClosed).catch(reject)));
}

export async function createWorkflow(
  { services, panels }: ChatParts,
  input: CreateInput,
  signal: AbortSignal,
) {
  const { script, path, saved } = input;
  requireOneOf({ script, path, saved });
  requireTrust();
  const settings = await settingsOf(services, input);
  const given = path ? await scriptPathOf(services, path) : undefined;
  const holder = saved && onlyFolderWhere((root) => findSaved(root, saved.name, saved.scope));
  const folder = holder ?? (await currentFolder(given ? vscode.Uri.file(given) : undefined));
  const root = folder.uri.fsPath;
  const file = saved
    ? findSaved(root, saved.name, saved.scope)?.path
    : (given ?? createDraft(root, input.name ?? "", script!));
  if (!file) throw new Refusal(`No workflow is saved as ${saved?.name}. ${savedNames(root)}`);

  const { header, errors, shownPath, listed } = await checkFile(services, file);
  if (errors) return errors;
  if (saved && !header) throw new Refusal(`${shownPath} is broken. ${noHeader()}`);
  const { args, problems } = resolveArgs(header, saved?.args ?? input.args ?? {});
  if (problems.length > 0) {
    return [
      `Nothing was started. The args do not fit ${shownPath}:`,
      ...problems.map(({ message }) => message),
    ].join("\n");
  }
  const proposal = {
    uri: vscode.Uri.file(file),
    folder,
    name: input.name || scriptName(file),
    args,
    settings,
  };
  const runId = await approvedRun(signal, (onClosed) => panels.confirm({ ...proposal, onClosed }));
  const outcome = runId
    ? `The user approved it. Run ${runId} is working in the background, and they will be told when it ends.`
    : DECLINED;
  return `${outcome}\nScript: ${shownPath}\n${listed}`.trim();
}

export async function evalSnippet(
  { services }: ChatParts,
  { code, path, timeoutMs }: { code?: string; path?: string; timeoutMs?: number },
  signal: AbortSignal,
) {
  requireTrust();
  const { source, uri } = await scriptOf(services, { code, path });
  const { check, runnable: script } = await services.compile({ source, dialect: "snippet", lower: true });
  if (!script) return `It did not run.\n${diagnosticsText(path || "snippet", source, check.diagnostics)}`;
  const world = worldIn(services, await currentFolder(uri));
  const commands = commandsOf(script);
  const review = {
    title: t("Chat wants to try this snippet"),
    action: t("Approve and Run"),
    source,
    commands,
  };
  if (commands.length > 0 && !(await approveCode(review, signal))) return DECLINED;
  return trySnippet({ script, world, distDir: services.context.asAbsolutePath("dist"), timeoutMs, signal });
}

interface SaveInput extends Partial<ScriptHeader> {
  name: string;
  scope: Scope;
  script?: string;
  script_path?: string;
}

export async function saveWorkflowTool({ services }: ChatParts, input: SaveInput) {
  const { name, scope, script, script_path, ...fields } = input;
  const { source, uri } = await scriptOf(services, { script, script_path });
  const saved = await saveWorkflow(services, {
    folder: await currentFolder(uri),
    name,
    scope,
    source,
    fields,
    unasked: true,
  });
  return saved ? `Saved as ${saved.path}. It can now be run by the name ${name}.` : DECLINED;
}

export async function fillWorkflowHole(
  parts: ChatParts,
  { run_id, hole_id, script, path }: { run_id: string; hole_id: string; script?: string; path?: string },
  signal: AbortSignal,
) {
  const { source: body } = await scriptOf(parts.services, { script, path });
  const fill = await prepareFill(parts, await parts.services.findRun(run_id), hole_id, body);
  return (await confirmFill(fill, signal)) ? "The hole is filled, and the run goes on." : DECLINED;
}
