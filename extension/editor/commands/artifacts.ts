import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { stateOf } from "../../app/folders";
import { isMarkdown } from "../../protocol/state/outcome";
import { dashboardFile } from "../../wording/dashboardFile";
import { Refusal } from "../../protocol/errors";
import type { ArtifactVersion } from "../../protocol/events";
import type { RunState } from "../../protocol/state/runState";
import { withoutIcons } from "../ui/plainText";
import { VIEW_TYPES } from "../panels/Panel";
import { artifactUri } from "../runs/runFiles";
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

function nameOf({ artifactId, file = ".csv" }: ArtifactVersion, notes: (string | false)[] = []): string {
  const extension = file.slice(file.lastIndexOf("."));
  const note = notes.filter(Boolean).join(", ");
  return `${path.basename(artifactId, extension)}${note && ` (${note})`}${extension}`;
}

export async function openArtifact({ summary }: LocatedRun, artifact: ArtifactVersion): Promise<void> {
  const { artifactId, file, version } = artifact;
  // A dashboard has no file: it is drawn in the run view.
  if (!file) return vscode.commands.executeCommand("dwf.showRun", summary.runId, { artifactId });
  const name = nameOf(artifact, [summary.rehearsal && t("rehearsal"), version > 1 && `v${version}`]);
  const uri = artifactUri(summary.runId, file, name);
  if (isMarkdown(artifact))
    await vscode.commands.executeCommand("vscode.openWith", uri, VIEW_TYPES.document, resultColumn());
  else await vscode.commands.executeCommand("vscode.open", uri, resultColumn());
}

export async function saveArtifact(run: LocatedRun, artifact: ArtifactVersion): Promise<void> {
  const { file } = artifact;
  const target = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.joinPath(run.folder.uri, nameOf(artifact)),
    filters: file ? undefined : { CSV: ["csv"], JSON: ["json"] },
  });
  if (!target) return;
  const bytes = file
    ? await vscode.workspace.fs.readFile(artifactUri(run.summary.runId, file, nameOf(artifact)))
    : Buffer.from(dashboardFile(await stateOf(run), artifact, /\.json$/i.test(target.path) ? "json" : "csv"));
  await vscode.workspace.fs.writeFile(target, bytes);
}
