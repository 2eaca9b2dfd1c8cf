// HTML in which every value is text, unless it was made here too.

export class Html {
  constructor(readonly source: string) {}
}

export type Content = Html | string | number | false | undefined | Content[];

function sourceOf(content: Content): string {
  if (content instanceof Html) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (content === false || content === undefined) return "";
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Not named `html`, since the formatter would then add white space to the templates. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.reduce((whole, part, index) => whole + sourceOf(values[index - 1]) + part));
}

/** Markdown with no raw HTML and no image, which would be fetched. Only the web can be linked to. */
export async function markdownRenderer(): Promise<(text: string) => Html> {
  const { default: MarkdownIt } = await import("markdown-it");
  const parser = new MarkdownIt({ html: false }).disable("image");
  parser.validateLink = (address) => /^https?:\/\//i.test(address);
  // A model's headings rank below the page's own.
  const demoted = (slash: string, level: string) => `<${slash}h${Math.min(6, Number(level) + 2)}>`;
  return (text) =>
    new Html(
      parser
        .render(text)
        .replace(/<(\/?)h(\d)>/g, (_, slash: string, level: string) => demoted(slash, level)),
    );
}
