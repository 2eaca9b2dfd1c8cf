import { t } from "@vscode/l10n";
import type { ArtifactVersion } from "../../extension/protocol/events";
import { formatBytes } from "../../extension/protocol/wording";
import { Button, Icon, Section, Tag } from "../components/controls";
import { send } from "../host";
import { ARTIFACT_ICONS } from "../../extension/protocol/artifactIcons";

function Artifact({ versions }: { versions: ArtifactVersion[] }) {
  const latest = versions.at(-1)!;
  const open =
    ({ artifactId, version }: ArtifactVersion) =>
    () =>
      send({ type: "openArtifact", artifactId, version });
  return (
    <li>
      <Icon name={ARTIFACT_ICONS[latest.kind]} />
      <div class="grow">
        <div class="actions">
          <Button look="link" onClick={open(latest)}>
            {latest.title ?? latest.artifactId}
          </Button>
          {versions.some(({ primary }) => primary) && <Tag>{t("main")}</Tag>}
          <span class="muted">{formatBytes(latest.bytes ?? 0)}</span>
          {versions.length > 1 &&
            versions.map((each) => (
              <Button look="link" title={t("Open version {0}", each.version)} onClick={open(each)}>
                v{each.version}
              </Button>
            ))}
        </div>
        {latest.description && <p class="muted">{latest.description}</p>}
      </div>
    </li>
  );
}

/** Files and documents. Dashboards have a tab of their own. */
export function Artifacts({ documents }: { documents: ArtifactVersion[] }) {
  if (documents.length === 0) return null;
  const ids = new Set(documents.map(({ artifactId }) => artifactId));
  return (
    <Section title={t("Artifacts")}>
      <ul class="transcript">
        {[...ids].map((id) => (
          <Artifact key={id} versions={documents.filter(({ artifactId }) => artifactId === id)} />
        ))}
      </ul>
    </Section>
  );
}
