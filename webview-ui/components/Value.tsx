import { t } from "@vscode/l10n";
import { isJsonObject, type Json, type JsonObject } from "../../extension/base/json";
import { numberText } from "../../extension/wording/gist";
import { plural } from "../../extension/wording/words";
import { FileLink, LinkedText } from "./FileLink";
import { placeOf } from "../../extension/protocol/fileReferences";
import { Markdown, Preformatted } from "./Markdown";
import { Disclosure, LongText, usePage } from "./paging";

const DEEPEST = 4;
const PAGE = 25;
/**
 * Inside a list's item, a value with more parts than this starts closed. Nested pages would otherwise
 * multiply what is drawn.
 */
const MOST_OPEN_PARTS = 40;
const MOST_OPEN_NAMES = 8;
const NESTED_TEXT_PAGE = 2000;

function isBulky(value: Json): boolean {
  const parts = [value];
  for (const part of parts) {
    if (typeof part !== "object" || part === null) continue;
    if (parts.push(...Object.values(part).slice(0, MOST_OPEN_PARTS)) > MOST_OPEN_PARTS) return true;
  }
  return false;
}

/** Such as the names of all the files that were looked at, which would push the other fields out of sight. */
function isLongPlainList(value: Json): boolean {
  const isShort = (item: Json) => (typeof item === "string" ? item.length <= 80 : typeof item !== "object");
  return Array.isArray(value) && value.length > MOST_OPEN_NAMES && value.every(isShort);
}

function Part({ value, depth, hasSiblings }: { value: Json; depth: number; hasSiblings?: boolean }) {
  const whole = <Value value={value} depth={depth} />;
  if (!(depth >= 2 && isBulky(value)) && !(hasSiblings && isLongPlainList(value))) return whole;
  const size = Array.isArray(value)
    ? plural(value.length, "item")
    : plural(Object.keys(value!).length, "field");
  return <Disclosure summary={size}>{whole}</Disclosure>;
}

function Items({ items, depth }: { items: Json[]; depth: number }) {
  const { shown, start, pager } = usePage(items, PAGE);
  if (items.length === 0) return <span class="muted">{t("none")}</span>;
  return (
    <>
      <ul class="items">
        {shown.map((item, at) => (
          <li key={start + at}>
            {Array.isArray(item) ? (
              <Part value={item} depth={depth + 2} />
            ) : (
              <Value value={item} depth={depth + 1} />
            )}
          </li>
        ))}
      </ul>
      {pager}
    </>
  );
}

export function Fields({ item, depth = 0 }: { item: JsonObject; depth?: number }) {
  const place = placeOf(item);
  const { shown, pager } = usePage(
    Object.entries(item).filter(([key]) => key !== place?.lineKey),
    PAGE * 2,
  );
  return (
    <>
      <dl class="fields">
        {shown.map(([key, value]) => (
          <div key={key}>
            <dt>{key}</dt>
            <dd>
              {key === place?.pathKey ? (
                <FileLink {...place.reference} />
              ) : (
                <Part value={value} depth={depth + 1} hasSiblings={depth > 0 || shown.length > 1} />
              )}
            </dd>
          </div>
        ))}
      </dl>
      {pager}
    </>
  );
}

/** Any JSON, laid out for reading. Only a whole answer is Markdown: a field may hold code or a path. */
export function Value({ value, depth = 0 }: { value: Json; depth?: number }) {
  if (typeof value === "string") {
    if (depth === 0) return <Markdown text={value} />;
    return (
      <LongText text={value} page={depth > 1 ? NESTED_TEXT_PAGE : undefined}>
        {(shown) => (
          <span class="verbatim">
            <LinkedText text={shown} />
          </span>
        )}
      </LongText>
    );
  }
  if (typeof value === "number") return <>{numberText(value)}</>;
  if (typeof value !== "object" || value === null) return <>{String(value)}</>;
  if (depth > DEEPEST) {
    return (
      <Disclosure summary="JSON">
        <Preformatted text={JSON.stringify(value, null, 2)} />
      </Disclosure>
    );
  }
  return isJsonObject(value) ? <Fields item={value} depth={depth} /> : <Items items={value} depth={depth} />;
}
