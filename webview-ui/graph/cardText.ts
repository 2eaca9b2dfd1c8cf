import { t } from "@vscode/l10n";
import { oneLine } from "../../extension/wording/text";

const GAP = /\$\{(?:[^{}]|\{[^{}]*\})*(?:\}|…\}?|$)/g;
const LEADING = new RegExp(`^(?:${GAP.source}|[\\s#>*-])+`);
/** A start that several prompts share is cut only if it would fill much of a card. */
const LONG_PREAMBLE = 40;
const SHORT = 36;

/** Whether a text says anything besides its `${…}`. */
export const hasWords = (text: string) => /\p{L}/u.test(text.replace(GAP, ""));

/** The fixed start of a computed name, without what led up to the computed part. */
export const withoutTail = (name: string) => name.replace(/(?<=.)[\s:：#/(_…-]+$/, "");

/** The same for each name in a list of them. */
export const withoutTails = (names: string) => names.replace(/(?<=\S)[\s:：#/(_-]*…(?=,|$| \+)/g, "");

/** Names a value by itself, rather than by how it is turned into text. */
function withPlainGaps(text: string): string {
  return text.replace(GAP, (gap) => {
    const name = /^\$\{(?:[\w.]+\((?=[\w.]+[,)]))?([\w.]+?)(?:[,)].*|\.(?:join|map|slice|trim)\(.*)\}$/.exec(
      gap.replace(/\[\.\.\.(\w+)\]/, "$1"),
    )?.[1];
    return name ? `\${${name}}` : gap;
  });
}

/** The starts of a step's prompts, where they differ from the start. */
export function eitherOf(gists: string[]): string {
  const start = (gist: string) =>
    gist.length > SHORT ? `${oneLine(gist, SHORT).replace(/[.,:;]?\s+\S*…$|…$/, "")}…` : gist;
  const starts = new Set(gists.map((gist) => start(gist.replace(/^… /, ""))));
  return starts.size > 1 ? oneLine([...starts].map((each) => `“${each}”`).join(t(" or "))) : gists[0]!;
}

/** Gives a function that finds a prompt's first words of its own: past computed parts, and past a shared preamble. */
export function gistAmong(prompts: string[]): (prompt: string) => string {
  const sorted = [...new Set(prompts)].sort();
  const preambles = new Map<string, number>();
  sorted.slice(1).forEach((prompt, at) => {
    const other = sorted[at]!;
    let shared = 0;
    while (shared < other.length && other[shared] === prompt[shared]) shared++;
    const length = /^[^]*(?:[.!?:]\s|[\n。])/.exec(prompt.slice(0, shared))?.[0].length ?? 0;
    if (length < LONG_PREAMBLE) return;
    for (const each of [prompt, other])
      preambles.set(each, Math.min(preambles.get(each) ?? Infinity, length));
  });
  return (prompt) => {
    const own = prompt.slice(preambles.get(prompt) ?? 0);
    const rest = hasWords(own) ? own : prompt;
    // A computed part that the first sentence is about stays.
    const lead = LEADING.exec(rest)?.[0] ?? "";
    const words =
      /^[\p{Lu}\p{Lo}]/u.test(rest.slice(lead.length)) || lead.includes("\n")
        ? rest.slice(lead.length)
        : rest;
    return (
      (rest !== prompt || (words !== rest && lead.includes("$")) ? "… " : "") + oneLine(withPlainGaps(words))
    );
  };
}
