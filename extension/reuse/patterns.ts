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

/** Once escapes are set aside: what the two syntaxes read differently, or a repeated group, which can hang ours. */
const NOT_SHARED = /\\|\(\?(?!:)|\)[*+{]|\[[^\]]*(?:\[|&&|--|~~)/;
const MAX_REPEATS = 2;
const MAX_CHOICES = 8;
const ASCII_LINE = /^[\t -~]{0,500}$/;
const PRINTABLE_LINE = /^(?:\t|[^\p{C}\p{Zl}\p{Zp}\uFFFD]){0,500}$/u;

/** Says whether a line matches this ripgrep pattern, or gives undefined where only ripgrep can tell. */
export function lineTester(pattern: string): (line: string) => boolean | undefined {
  const texts = requiredTexts(pattern);
  const expression = sameInJavaScript(pattern);
  // Beyond ASCII, the two disagree on what a letter, a digit or a space is.
  const decidable = expression?.ignoreCase || /\\[a-z]/i.test(pattern) ? ASCII_LINE : PRINTABLE_LINE;
  return (line) => {
    if (!texts.some((text) => line.includes(text))) return false;
    return decidable.test(line) ? expression?.test(line) : undefined;
  };
}

function sameInJavaScript(pattern: string): RegExp | undefined {
  const source = pattern.replace(/^\(\?i\)/, "");
  const bare = source.replace(ESCAPE, (escape, letter: string) => (PLAIN_ESCAPE.test(letter) ? "x" : escape));
  const count = (marks: RegExp) => bare.match(marks)?.length ?? 0;
  if (NOT_SHARED.test(bare) || count(/[*+{]/g) > MAX_REPEATS || count(/[?(]/g) > MAX_CHOICES)
    return undefined;
  try {
    return new RegExp(source, source === pattern ? "u" : "iu");
  } catch {
    return undefined;
  }
}
