// Which file a chat revises. A file of the user's is revised in a copy, until they say to apply that.
import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";
import { sha256 } from "../../base/hash";
import { Refusal } from "../../protocol/errors";
import type { Located } from "../folders";
import type { Project, ScriptFiles } from "../project";
import { createCopy, isDraft } from "../scripts/drafts";
import type { Draft, Original } from "./drafter";

/** The run's file, if that has been edited since the launch. Otherwise its stored script, which has the fills. */
export async function latestSource({ runs, summary }: Located, files: ScriptFiles): Promise<string> {
  const { state, events } = await runs.load(summary.runId);
  const launched = events.find((event) => event.type === "run-launched");
  if (!state.origin || !launched) throw new Refusal(t("That run's script was not stored."));
  const { scriptPath, script } = state.origin;
  const text = scriptPath && fs.existsSync(scriptPath) ? files.read(scriptPath) : undefined;
  return text === undefined || text === launched.script.source ? script.source : text;
}

function originalAt(file: string, files: ScriptFiles): Original {
  return { path: file, hash: sha256(files.read(file)) };
}

function isEditedSince({ path: file, hash }: Original, files: ScriptFiles): boolean {
  return fs.existsSync(file) && sha256(files.read(file)) !== hash;
}

/** The user's file that a revision of this draft would be a copy of. */
export function originalOf(root: string, files: ScriptFiles, draft: Draft): Original | undefined {
  if (!isDraft(root, draft.path)) return originalAt(draft.path, files);
  const { copyOf } = draft;
  const wasApplied =
    copyOf && fs.existsSync(copyOf.path) && files.read(copyOf.path) === files.read(draft.path);
  return wasApplied ? originalAt(copyOf.path, files) : copyOf;
}

/** The chat's draft. If the chat is about a run, that is the run's script as it now stands, fills included. */
export async function draftToRevise(
  root: string,
  files: ScriptFiles,
  { draft, run }: { draft?: Draft; run?: Located },
): Promise<Draft | undefined> {
  const { copyOf } = draft ?? {};
  // The user has gone on with their own file, so the copy has been left behind.
  const isOvertaken = copyOf && run?.summary.scriptPath !== draft?.path && isEditedSince(copyOf, files);
  const current = isOvertaken ? { ...draft!, path: copyOf.path, copyOf: undefined } : draft;
  const kept = current && fs.existsSync(current.path) ? current : undefined;
  if (!run) return kept;
  const { name, scriptPath } = run.summary;
  if (kept && kept.path !== scriptPath) return kept;
  const source = await latestSource(run, files);
  if (!scriptPath || !fs.existsSync(scriptPath)) return { name, path: createCopy(root, name, source) };
  if (files.read(scriptPath) !== source) {
    if (!isDraft(root, scriptPath))
      return { name, path: createCopy(root, name, source), copyOf: originalAt(scriptPath, files) };
    await files.write(scriptPath, source);
  }
  return kept ?? { name, path: scriptPath };
}

/** A built-in script is replaced by the next update, so a revision of it stays a copy. */
export function canApply({ distDir }: Project, { copyOf }: Draft): boolean {
  return !!copyOf && path.relative(distDir, path.dirname(copyOf.path)) !== "";
}

/** Puts a revised copy in place of the user's file, after a yes. */
export async function applyRevision(project: Project, files: ScriptFiles, draft: Draft): Promise<void> {
  project.requireTrust();
  const original = draft.copyOf!;
  const name = path.basename(original.path);
  const source = files.read(draft.path);
  if (files.read(original.path) === source) return;
  const refuseIfEdited = () => {
    if (isEditedSince(original, files))
      throw new Refusal(t("{0} has been edited since it was copied, so it was left as it is.", name));
  };
  refuseIfEdited();
  await project.person.confirm({
    topic: "save",
    question: t("Replace {0} with the revised copy?", name),
    items: [original.path],
    detail: t("Undo in its editor takes this back."),
    action: t("Replace"),
  });
  refuseIfEdited();
  await files.write(original.path, source);
}
