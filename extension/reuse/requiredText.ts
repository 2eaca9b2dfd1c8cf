const ESCAPE = /\\(.)/gsu;
/** These stand for one character or position. Other letters, as in `\x41` and `\pL`, take an argument. */
const PLAIN_ESCAPE = /[bBdDsSwW\W]/;
/** Anything but text that must be there: a wildcard, an anchor, an escape, or what a quantifier makes optional. */
const NOT_REQUIRED = /.?(?:[?*]|\{[^}]*\})|[.^$+]/u;

/**
 * Texts of which a line must hold at least one to match this ripgrep pattern. The empty text stands in
 * where that would take a parser to tell.
 */
export function requiredTexts(pattern: string): string[] {
  const simple = pattern.replace(ESCAPE, (_escape, letter: string) =>
    PLAIN_ESCAPE.test(letter) ? "." : "(",
  );
  // The second is a quantifier of a quantifier, which reaches further back.
  if (/[([]|[?*+}][?*{]/.test(simple)) return [""];
  const longest = (runs: string[]) => runs.reduce((best, run) => (run.length > best.length ? run : best));
  return simple.split("|").map((alternative) => longest(alternative.split(NOT_REQUIRED)));
}
