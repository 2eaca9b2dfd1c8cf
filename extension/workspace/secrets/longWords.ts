/** Every token with a form of its own lies within one such word, and they are a small part of any text. */
export const LONG_WORD = /^[\w+/=.:-]{20,4000}$/;

const SHORTEST = 20;
/** No token is longer, and a pattern could be slow on megabytes of base64. */
const LONGEST = 8000;
const IN_WORD = Array.from({ length: 128 }, (_, code) => /[\w+/=.:-]/.test(String.fromCharCode(code)));

/** A line for each. It looks at about one character in ten, where a regular expression would retry at each. */
export function longWordsIn(text: string): string {
  const words: string[] = [];
  const isInWord = (at: number) => IN_WORD[text.charCodeAt(at)] === true;
  for (let start = 0; start + SHORTEST <= text.length;) {
    let at = start + SHORTEST - 1;
    while (at >= start && isInWord(at)) at--;
    if (at >= start) {
      start = at + 1;
      continue;
    }
    let end = start + SHORTEST;
    while (end < text.length && end - start < LONGEST && isInWord(end)) end++;
    const word = text.slice(start, end);
    words.push(word);
    // In JSON, the letter of a `\n` is no part of the word after it.
    if (text[start - 1] === "\\") words.push(word.slice(1));
    start = end;
  }
  return words.join("\n");
}
