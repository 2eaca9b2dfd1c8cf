import { t } from "@vscode/l10n";
import { isJsonObject, type Json, type JsonObject } from "../../extension/base/json";
import { findingItems, type FindingParts } from "../../extension/protocol/findings";
import { Icon, Section, Tag } from "../components/controls";
import { FileLink } from "../components/FileLink";
import { Markdown } from "../components/Markdown";
import { usePage } from "../components/paging";
import { Fields, Value } from "../components/Value";

const TAG_TONES = new Map([
  ["critical", "error"],
  ["high", "error"],
  ["medium", "warning"],
  ["unconfirmed", "warning"],
]);

type WorkflowReport = JsonObject & { conclusion: string };

export function isWorkflowReport(value: Json | undefined): value is WorkflowReport {
  return (
    isJsonObject(value) &&
    typeof value.conclusion === "string" &&
    [value.findings, value.verified, value.notCovered].some(Array.isArray)
  );
}

function Finding({ headline, tags, place, details }: FindingParts) {
  return (
    <>
      {headline && (
        <strong>
          <Value value={headline} depth={1} />
        </strong>
      )}
      <div class="actions">
        {tags.map((tag) => (
          <Tag tone={TAG_TONES.get(tag)}>{tag}</Tag>
        ))}
        {place && <FileLink {...place} />}
      </div>
      {Object.keys(details).length > 0 && <Fields item={details} depth={1} />}
    </>
  );
}

function Findings({ findings }: { findings: FindingParts[] }) {
  const { shown, pager } = usePage(findings, 50);
  return (
    <Section title={t("Findings ({0})", findings.length)}>
      <ul class="findings">
        {shown.map((finding) => (
          <li key={finding.index}>
            <Finding {...finding} />
          </li>
        ))}
      </ul>
      {pager}
    </Section>
  );
}

function Checklist({
  title,
  icon,
  tone,
  items,
}: {
  title: string;
  icon: string;
  tone: string;
  items: Json[];
}) {
  const { shown, start, pager } = usePage(items, 50);
  if (items.length === 0) return null;
  return (
    <Section title={title}>
      <ul class="transcript">
        {shown.map((item, at) => (
          <li key={start + at}>
            <Icon name={icon} tone={tone} />
            <div class="grow">
              <Value value={item} depth={1} />
            </div>
          </li>
        ))}
      </ul>
      {pager}
    </Section>
  );
}

export function Report({ report }: { report: WorkflowReport }) {
  const { conclusion, findings = [], verified = [], notCovered = [], ...rest } = report;
  return (
    <>
      <Section title={t("Conclusion")}>
        <div class="conclusion">
          <Markdown text={conclusion} />
        </div>
      </Section>
      <Findings findings={findingItems({ findings })} />
      <Checklist title={t("Verified")} icon="check" tone="completed" items={[verified].flat()} />
      <Checklist title={t("Not covered")} icon="warning" tone="warning" items={[notCovered].flat()} />
      {Object.keys(rest).length > 0 && <Fields item={rest} />}
    </>
  );
}
