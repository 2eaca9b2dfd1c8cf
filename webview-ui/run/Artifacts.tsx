import { t } from "@vscode/l10n";
import { useLayoutEffect } from "preact/hooks";
import { isMarkdown, isPicture } from "../../extension/protocol/state/outcome";
import { ARTIFACT_ICONS } from "../../extension/wording/artifactIcons";
import type { ArtifactVersion } from "../../extension/protocol/events";
import { groupBy } from "../../extension/base/groupBy";
import { formatBytes } from "../../extension/wording/words";
import { Button, Icon, IconButton, Section, Tag } from "../components/controls";
import { MarkdownPage } from "../components/Markdown";
import { usePage } from "../components/paging";
import { SaveButton } from "../components/SaveButton";
import { send, useLatestMessage } from "../host";

const MOST_PREVIEW_BYTES = 4 * 1024 * 1024;

export function canPreview(artifact: ArtifactVersion): boolean {
  return (isMarkdown(artifact) || isPicture(artifact)) && (artifact.bytes ?? 0) <= MOST_PREVIEW_BYTES;
}

/** A document or a picture, shown in place. */
export function ArtifactPreview({ artifact }: { artifact: ArtifactVersion }) {
  const { artifactId, version, file = "", title = artifactId, description } = artifact;
  const read = useLatestMessage("artifactContent");
  useLayoutEffect(() => send({ type: "readArtifact", file }), [file]);
  const open = () => send({ type: "openArtifact", artifactId, version });
  const actions = [
    <IconButton icon="go-to-file" label={t("Open in a tab")} onClick={open} />,
    <SaveButton artifact={artifact} />,
  ];
  return (
    <Section title={title} actions={actions}>
      {description && <p class="muted">{description}</p>}
      {read?.file === file && (
        <div class="preview">
          {isPicture(artifact) ? (
            <img src={read.content} alt={title} />
          ) : (
            <MarkdownPage text={read.content} />
          )}
        </div>
      )}
    </Section>
  );
}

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
      <SaveButton artifact={latest} />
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
