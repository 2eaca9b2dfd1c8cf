const TOKEN = /(["'`])(?:\\[^]|(?!\1)[^\\])*\1|[^]/g;
const ESCAPE_OR_CODE = /\\([nt\n"'`\\])|\$\{[^{}]*\}/g;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", "\n": "" };

const isLiteral = (term: string) => term.length > 1 && term.match(TOKEN)?.length === 1;

/** The operands of a chain of `+`, or undefined if the chain is a choice between texts. */
function termsOf(expression: string): string[] | undefined {
  const terms = [""];
  let depth = 0;
  for (const [token] of expression.matchAll(TOKEN)) {
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token)) depth--;
    else if (depth === 0 && "?|&".includes(token)) return undefined;
    if (depth === 0 && token === "+") terms.push("");
    else terms[terms.length - 1] += token;
  }
  return terms.map((term) => term.trim());
}

/** An ask's argument as the subagent will read it, with `${…}` for each computed part. Else as written. */
export function instructionsText(expression: string): string {
  // A bare name would read as the instructions themselves.
  if (/^[\w$.]+$/.test(expression)) return `\${${expression}}`;
  const terms = termsOf(expression);
  if (!terms?.some(isLiteral)) return expression;
  const unquote = (literal: string) =>
    literal
      .slice(1, -1)
      .replace(ESCAPE_OR_CODE, (code, unit: string | undefined) => (unit ? (ESCAPES[unit] ?? unit) : code));
  return terms.map((term) => (isLiteral(term) ? unquote(term) : `\${${term}}`)).join("");
}
