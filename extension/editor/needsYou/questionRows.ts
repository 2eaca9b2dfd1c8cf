// A quick-pick cuts each row to one line, so a question's texts are fitted to its rows here.
import { oneLine } from "../../wording/text";

/** What a row shows in a narrow window, in Latin letters. */
const ROW_WIDTH = 62;
const WIDE =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\u3000-\u303f\uff00-\uff60]/u;
/** A word with the space after it. Wide scripts can break anywhere, and so can a word that fills half a row. */
const PIECE = new RegExp(`(?:${WIDE.source}|(?:(?!${WIDE.source})\\S){1,40}) ?`, "gu");

const widthOf = (text: string) => [...text].reduce((sum, letter) => sum + (WIDE.test(letter) ? 2 : 1), 0);

/** At most `limit` rows. If there is more, the last ends in an ellipsis. */
export function wrapped(text: string, limit: number): string[] {
  const rows = [""];
  for (const [piece] of oneLine(text, ROW_WIDTH * (limit + 1)).matchAll(PIECE)) {
    if (widthOf(rows.at(-1) + piece.trimEnd()) > ROW_WIDTH) rows.push("");
    rows[rows.length - 1] += piece;
  }
  const kept = rows.slice(0, limit).map((row) => row.trimEnd());
  return rows.length > limit ? kept.with(-1, `${kept.at(-1)}…`) : kept.filter(Boolean);
}

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Two rows for each. Where that would cut two before they differ, the second row skips to the difference. */
export function suggestionRows(suggestions: string[]): { label: string; detail?: string }[] {
  const texts = suggestions.map((text) => oneLine(text, 4000));
  return texts.map((text, at) => {
    const [label = "", next] = wrapped(text, 2);
    const shared = Math.max(0, ...texts.map((other, index) => (index === at ? 0 : sharedStart(text, other))));
    if (!next?.endsWith("…") || shared < label.length + next.length / 2) return { label, detail: next };
    const from = Math.max(text.lastIndexOf(" ", shared - 1) + 1, shared - 20);
    return { label, detail: `…${wrapped(text.slice(from).toWellFormed(), 1)[0]}` };
  });
}
