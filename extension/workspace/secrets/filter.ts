import type { Workspace } from "../workspace";
import { credentialSpans } from "./credentials";
import { LONG_WORD, longWordsIn } from "./longWords";
import { loadRuleSet } from "./ruleSet";
import { withoutSecretHunks } from "./secretHunks";
import { BLOT, isExample, withoutKeys } from "./secretText";

/** Gives the function that blots every secret out of a text, as the workspace's secret files are now. */
export async function secretFilter(workspace: Workspace): Promise<(text: string) => string> {
  const known = workspace.secrets;
  const [findTokens] = await Promise.all([loadRuleSet(), known.update(workspace)]);
  return (given) => {
    const text = withoutKeys(withoutSecretHunks(given));
    const longWords = longWordsIn(text);
    const tokens = new Set(
      findTokens(longWords).filter((token) => /\d|[a-z][A-Z]/.test(token) && !isExample(token)),
    );
    const values = [...known.values].filter((value) => !LONG_WORD.test(value) || longWords.includes(value));
    const spans = credentialSpans(text);
    for (const value of [...tokens, ...values]) {
      for (const at of placesOf(value, text)) spans.push([at, at + value.length]);
    }
    for (const [name, value] of known.settings.values()) {
      for (const at of placesOf(name, text)) {
        const from = at + name.length;
        const start =
          from + (/^[\\"']*[ \t]*[=:][ \t]*[\\"']*/.exec(text.slice(from, from + 60))?.[0].length ?? 0);
        const isWhole = !/^[\w.(]/.test(text.charAt(start + value.length));
        if (start > from && text.startsWith(value, start) && isWhole)
          spans.push([start, start + value.length]);
      }
    }
    return blotted(text, spans);
  };
}

function* placesOf(part: string, text: string): Generator<number> {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) yield at;
}

/** Spans that overlap become one blot. */
function blotted(text: string, spans: [number, number][]): string {
  let [result, done] = ["", 0];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start >= done) result += text.slice(done, start) + BLOT;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}
