import { t } from "@vscode/l10n";
import { ARTIFACT_ICONS } from "../../extension/wording/artifactIcons";
import type { ArtifactVersion } from "../../extension/protocol/events";
import { groupBy } from "../../extension/base/groupBy";
import { formatBytes } from "../../extension/wording/words";
import { Button, Icon, Section, Tag } from "../components/controls";
import { usePage } from "../components/paging";
import { send } from "../host";

function Artifact({ versions }: { versions: ArtifactVersion[] }) {
  const latest = versions.at(-1)!;
  const { shown, pager } = usePage(versions.toReversed(), 10);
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
            shown.map((each) => (
              <Button look="link" title={t("Open version {0}", each.version)} onClick={open(each)}>
                v{each.version}
              </Button>
            ))}
          {pager}
        </div>
        {latest.description && <p class="muted">{latest.description}</p>}
      </div>
    </li>
  );
}

/** Files and documents. Dashboards have a tab of their own. */
export function Artifacts({ documents }: { documents: ArtifactVersion[] }) {
  const { shown, pager } = usePage([...groupBy(documents, ({ artifactId }) => artifactId)], 20);
  if (documents.length === 0) return null;
  return (
    <Section title={t("Artifacts")}>
      <ul class="transcript">
        {shown.map(([id, versions]) => (
          <Artifact key={id} versions={versions} />
        ))}
      </ul>
      {pager}
    </Section>
  );
}
