import { t } from "@vscode/l10n";
import MarkdownIt from "markdown-it";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";
import { FileLink, LinkedText } from "./FileLink";
import { parseReference } from "../../extension/protocol/fileReferences";
import { LongText } from "./paging";

const parser = new MarkdownIt({ html: false });
const DOCUMENT_PAGE = 300_000;
type Token = ReturnType<typeof parser.parse>[number];

/** Only the web and the workspace can be linked to. Any other address, such as `command:`, stays text. */
function link(href: string, children: ComponentChildren): ComponentChildren {
  if (/^https?:\/\//i.test(href)) return h("a", { href, title: href }, children);
  const target = parser.normalizeLinkText(href).replace(/#(?!L\d).*/, "");
  // A folder, or a file such as Makefile, has no extension to know it by.
  const reference = parseReference(target) ?? (/^[^:#]+$/.test(target) && { path: target });
  return reference ? <FileLink {...reference}>{children}</FileLink> : children;
}

function container(token: Token, children: ComponentChildren[]): ComponentChildren {
  if (token.hidden) return children;
  if (token.type === "link_open") return link(String(token.attrGet("href")), children);
  // A model's headings are not part of the page's outline.
  if (token.type === "heading_open") return <p class={`heading ${token.tag}`}>{children}</p>;
  if (token.type === "ordered_list_open")
    return <ol start={Number(token.attrGet("start") ?? 1)}>{children}</ol>;
  return h(token.tag, null, children);
}

function leaf({ type, content, children }: Token, inLink: boolean): ComponentChildren {
  const text = inLink ? content : <LinkedText text={content} />;
  switch (type) {
    case "inline":
      return draw(children ?? []);
    case "code_inline":
      return <code>{text}</code>;
    case "fence":
    case "code_block":
      return <pre>{content}</pre>;
    case "softbreak":
      return <span class="line-end"> </span>;
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "image":
      return t("[image: {0}]", content);
    default:
      return text;
  }
}

/** Builds elements from the parser's tokens, so that no model's text is ever read as HTML. */
function draw(tokens: Token[]): ComponentChildren[] {
  const open: { token?: Token; children: ComponentChildren[] }[] = [{ children: [] }];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, children: [] });
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    const inLink = open.some((outer) => outer.token?.type === "link_open");
    open.at(-1)!.children.push(closed ? container(closed.token!, closed.children) : leaf(token, inLink));
  }
  return open[0]!.children;
}

function Parsed({ text }: { text: string }) {
  return useMemo(() => <div class="markdown">{draw(parser.parse(text, {}))}</div>, [text]);
}

export function Markdown({ text }: { text: string }) {
  return <LongText text={text}>{(shown) => <Parsed text={shown} />}</LongText>;
}

/** Markdown that was written as a page: its headings have sizes, and its lines flow. */
export function MarkdownPage({ text, whole }: { text: string; whole?: boolean }) {
  return (
    <div class="document">
      <LongText text={text} page={whole ? DOCUMENT_PAGE : undefined}>
        {(shown) => <Parsed text={shown} />}
      </LongText>
    </div>
  );
}

export function Preformatted({ text }: { text: string }) {
  return <LongText text={text}>{(shown) => <pre>{shown}</pre>}</LongText>;
}
