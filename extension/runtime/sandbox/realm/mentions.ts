const MAX_PATH_LENGTH = 260;
/** How many of the latest values and templates are looked for inside a longer text. */
const RECENT = 32;
/** In characters. Forgetting a template costs only the request that reads its file. */
const MAX_REMEMBERED = 8_000_000;
const MAX_TEMPLATE_LENGTH = 100_000;

/**
 * Follows the values of `${…}` into an ask's instructions, since each may be the path of a file to attach.
 * The template may be written in the call, kept in a variable, returned by a helper or joined to other text.
 */
export class Mentions {
  /** Values whose template is still being evaluated. */
  #pending: string[] = [];
  readonly #byText = new Map<string, string[]>();
  #remembered = 0;
  #recent: { text: string; values: string[]; ask: number }[] = [];
  #asks = 0;

  readonly value = <Value>(value: Value): Value => {
    if (typeof value !== "string" || value.length > MAX_TEMPLATE_LENGTH) return value;
    const mayBePath = value !== "" && value.length <= MAX_PATH_LENGTH && !value.includes("\n");
    const values = [...(mayBePath ? [value] : []), ...(this.#byText.get(value) ?? [])];
    this.#pending = [...this.#pending, ...values].slice(-RECENT);
    return value;
  };

  readonly template = (text: string): string => {
    if (this.#pending.length === 0) return text;
    const values = this.#pending.filter((value) => text.includes(value));
    this.#pending = this.#pending.filter((value) => !values.includes(value));
    if (values.length === 0) return text;
    this.#recent = [...this.#recent, { text: text.trim(), values, ask: this.#asks }].slice(-RECENT);
    if (text.length > MAX_TEMPLATE_LENGTH) return text;
    if ((this.#remembered += text.length) > MAX_REMEMBERED) {
      this.#byText.clear();
      this.#remembered = text.length;
    }
    this.#byText.set(text, values);
    return text;
  };

  in(instructions: string): string[] {
    const own = this.#byText.get(instructions);
    // Instructions that are one template may happen to start like those of an earlier ask.
    const since = own ? this.#asks : 0;
    this.#asks++;
    const parts = this.#recent.filter(({ text, ask }) => ask >= since && instructions.includes(text));
    const values = [...(own ?? []), ...parts.flatMap((part) => part.values)];
    return [...new Set(values)].filter((value) => standsAlone(value, instructions));
  }
}

/** False for `a.ts` in `a.tsx` or `lib/a.ts`. */
function standsAlone(value: string, text: string): boolean {
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) {
    const [before, after] = [text.slice(Math.max(0, at - 2), at), text.substr(at + value.length, 2)];
    if (!/\w[/.-]?$/.test(before) && !/^[/.-]?\w/.test(after)) return true;
  }
  return false;
}
