import { t } from "@vscode/l10n";
import { isJsonObject, type Json, type JsonObject } from "../../extension/base/json";
import { Icon, Section, Tag } from "../components/controls";
import { FileLink } from "../components/FileLink";
import { placeOf } from "../components/fileReferences";
import { Markdown } from "../components/Markdown";
import { usePage } from "../components/paging";
import { Fields, Value } from "../components/Value";

const HEADLINE_KEYS = ["title", "issue", "summary", "problem", "claim", "what", "message", "description"];
const TAG_KEYS = ["severity", "status"];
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

/** Authors name a finding's fields as they like. The usual ones get their own places, and none is dropped. */
function Finding({ item }: { item: JsonObject }) {
  const place = placeOf(item);
  const textAt = (key: string) => (typeof item[key] === "string" ? item[key] : "");
  const headline = HEADLINE_KEYS.find(textAt);
  const tags = TAG_KEYS.filter((key) => textAt(key) && textAt(key).length <= 24);
  const placed = [headline, place?.pathKey, place?.lineKey, ...tags];
  const rest = Object.entries(item).filter(([key]) => !placed.includes(key));
  return (
    <>
      {headline && (
        <strong>
          <Value value={textAt(headline)} depth={1} />
        </strong>
      )}
      <div class="actions">
        {tags.map((key) => (
          <Tag tone={TAG_TONES.get(textAt(key))}>{textAt(key)}</Tag>
        ))}
        {place && <FileLink {...place.reference} />}
      </div>
      {rest.length > 0 && <Fields item={Object.fromEntries(rest)} depth={1} />}
    </>
  );
}

function Findings({ findings }: { findings: Json[] }) {
  const { shown, start, pager } = usePage(findings, 50);
  return (
    <Section title={t("Findings ({0})", findings.length)}>
      <ul class="findings">
        {shown.map((item, at) => (
          <li key={start + at}>
            {isJsonObject(item) ? <Finding item={item} /> : <Value value={item} depth={1} />}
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
      <Findings findings={[findings].flat()} />
      <Checklist title={t("Verified")} icon="check" tone="completed" items={[verified].flat()} />
      <Checklist title={t("Not covered")} icon="warning" tone="warning" items={[notCovered].flat()} />
      {Object.keys(rest).length > 0 && <Fields item={rest} />}
    </>
  );
}
