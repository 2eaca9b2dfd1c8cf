import { t } from "@vscode/l10n";
import { isJsonObject, type Json, type JsonObject } from "../../extension/protocol/json";
import { FileLink, LinkedText } from "./FileLink";
import { placeOf } from "./fileReferences";
import { Markdown, Preformatted } from "./Markdown";
import { Disclosure, LongText, usePage } from "./paging";

const DEEPEST = 4;
const PAGE = 25;

function Items({ items, depth }: { items: Json[]; depth: number }) {
  const { shown, start, pager } = usePage(items, PAGE);
  if (items.length === 0) return <span class="muted">{t("none")}</span>;
  return (
    <>
      <ul class="items">
        {shown.map((item, at) => (
          <li key={start + at}>
            <Value value={item} depth={depth + 1} />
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
                <Value value={value} depth={depth + 1} />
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
      <LongText text={value}>
        {(shown) => (
          <span class="verbatim">
            <LinkedText text={shown} />
          </span>
        )}
      </LongText>
    );
  }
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
