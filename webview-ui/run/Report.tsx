import { t } from "@vscode/l10n";
import { type Json } from "../../extension/base/json";
import type { FindingParts } from "../../extension/protocol/findings";
import type { RunReport } from "../../extension/protocol/state/outcome";
import { Icon, Section, Tag } from "../components/controls";
import { FileLink } from "../components/FileLink";
import { usePage } from "../components/paging";
import { Fields, Value } from "../components/Value";

const TAG_TONES = new Map([
  ["critical", "error"],
  ["high", "error"],
  ["medium", "warning"],
  ["unconfirmed", "warning"],
]);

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
          <Tag tone={TAG_TONES.get(tag.toLowerCase())}>{tag}</Tag>
        ))}
        {place && <FileLink {...place} />}
      </div>
      {Object.keys(details).length > 0 && <Fields item={details} depth={1} />}
    </>
  );
}

export function Findings({ findings }: { findings: FindingParts[] }) {
  const { shown, pager } = usePage(findings, 50);
  return (
    <Section title={t("Findings ({0})", findings.length)}>
      {findings.length === 0 && <p class="muted">{t("Nothing was found.")}</p>}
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

/** What backs the verdict up, and whatever else was returned. */
export function ReportDetails({ report: { verified, notCovered, rest } }: { report: RunReport }) {
  return (
    <>
      <Checklist title={t("Not covered")} icon="warning" tone="warning" items={notCovered} />
      <Checklist title={t("Verified")} icon="check" tone="completed" items={verified} />
      {Object.keys(rest).length > 0 && (
        <Section title={t("Also returned")}>
          <Fields item={rest} depth={1} />
        </Section>
      )}
    </>
  );
}
