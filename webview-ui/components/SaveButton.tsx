import { t } from "@vscode/l10n";
import type { ArtifactVersion } from "../../extension/protocol/events";
import { send } from "../host";
import { IconButton } from "./controls";

export function SaveButton({ artifact: { artifactId, version } }: { artifact: ArtifactVersion }) {
  const save = () => send({ type: "saveArtifact", artifactId, version });
  return <IconButton icon="save-as" label={t("Save as…")} onClick={save} />;
}
