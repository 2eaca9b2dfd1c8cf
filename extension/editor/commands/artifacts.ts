import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { ArtifactVersion } from "../../protocol/events";
import type { RunState } from "../../protocol/state/runState";
import { withoutIcons } from "../ui/plainText";
import { runFileUri } from "../runs/runFiles";
import type { LocatedRun } from "../services";
import { latestArtifacts } from "../../protocol/state/selectors";
import { artifactTitle } from "../ui/words";
import { resultColumn } from "./showing";

/** The latest version, unless one is named. */
export async function pickArtifact(
  state: RunState,
  artifactId?: string,
  version?: number,
): Promise<ArtifactVersion | undefined> {
  const candidates = (
    version ? state.artifacts.filter((each) => each.version === version) : latestArtifacts(state)
  ).filter((each) => !artifactId || each.artifactId === artifactId);
  if (candidates.length === 0)
    throw new Refusal(
      artifactId ? t("This run has published no such artifact.") : t("This run has published no artifact."),
    );
  if (candidates.length === 1) return candidates[0];
  const items = candidates.map((artifact) => ({
    label: withoutIcons(artifactTitle(artifact)),
    description: artifact.kind,
    artifact,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: t("Choose an artifact") }))?.artifact;
}

function nameOf({ artifactId, kind, file = "" }: ArtifactVersion, notes: (string | false)[] = []): string {
  const extension = kind === "markdown" ? ".md" : path.extname(file);
  const note = notes.filter(Boolean).join(", ");
  return `${path.basename(artifactId, extension)}${note && ` (${note})`}${extension}`;
}

export async function openArtifact({ summary }: LocatedRun, artifact: ArtifactVersion): Promise<void> {
  const { file, kind, version } = artifact;
  // A dashboard has no file: it is drawn in the run view.
  if (!file) return vscode.commands.executeCommand("dwf.showRun", summary.runId);
  const name = nameOf(artifact, [summary.rehearsal && t("rehearsal"), version > 1 && `v${version}`]);
  const uri = runFileUri(summary.runId, name, { kind: kind === "markdown" ? "preview" : "artifact", file });
  if (kind === "markdown")
    await vscode.commands.executeCommand(
      "vscode.openWith",
      uri,
      "vscode.markdown.preview.editor",
      resultColumn(),
    );
  else await vscode.commands.executeCommand("vscode.open", uri, resultColumn());
}

export async function saveArtifact(
  { summary, folder }: LocatedRun,
  artifact: ArtifactVersion,
): Promise<void> {
  const { file } = artifact;
  if (!file) throw new Refusal(t("A dashboard has no file to save. It is drawn in the run view."));
  const target = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.joinPath(folder.uri, nameOf(artifact)),
  });
  if (!target) return;
  const bytes = await vscode.workspace.fs.readFile(
    runFileUri(summary.runId, nameOf(artifact), { kind: "artifact", file }),
  );
  await vscode.workspace.fs.writeFile(target, bytes);
}
