import type { JsonSchema } from "../../base/schema";
import { textsMatching } from "./patterns";
import { choose, serialOf, type Place } from "./place";

const digits = (value: number, width: number) => `${value}`.padStart(width, "0");
const date = (n: number) =>
  `${2025 + (Math.floor(n / 336) % 7000)}-${digits(1 + (Math.floor(n / 28) % 12), 2)}-${digits(1 + (n % 28), 2)}`;
const time = (n: number) => `12:${digits(Math.floor(n / 60) % 60, 2)}:${digits(n % 60, 2)}Z`;
const email = (n: number, filler: string) => `sample${filler}${n}@example.com`;
const host = (n: number, filler: string) => `host${filler}${n}.example.com`;
const address = (n: number, filler: string) => `https://example.com/${filler}${n}`;
const pointer = (n: number, filler: string) => `/${filler}${n}`;

/** `filler` lengthens those that have no fixed size. Names and addresses are ones reserved for examples. */
const FORMATS = new Map<string, (n: number, filler: string) => string>([
  ["date", date],
  ["time", time],
  ["date-time", (n) => `${date(n)}T${time(n)}`],
  ["duration", (n) => `PT${n}M`],
  ["email", email],
  ["idn-email", email],
  ["hostname", host],
  ["idn-hostname", host],
  ["ipv4", (n) => `192.0.2.${n % 256}`],
  ["ipv6", (n) => `2001:db8::${(n % 65536).toString(16)}`],
  ["uuid", (n) => `00000000-0000-4000-8000-${digits(n % 1e12, 12)}`],
  ["json-pointer", pointer],
  ["json-pointer-uri-fragment", (n, filler) => `#${pointer(n, filler)}`],
  ["relative-json-pointer", (n, filler) => `0${pointer(n, filler)}`],
  ["regex", (n, filler) => `sample${filler}${n}`],
  ...["uri", "url", "iri", "uri-reference", "iri-reference", "uri-template"].map(
    (format) => [format, address] as const,
  ),
]);

/** If no text is found for a pattern, the result breaks only that keyword. */
export function sampleString(schema: JsonSchema, place: Place): string {
  const { minLength = 0, maxLength = Infinity, pattern } = schema;
  const serial = serialOf(place);
  const format = FORMATS.get(schema.format ?? "");
  if (!format && pattern === undefined && minLength === 0 && isEmptyAt(place, schema)) return "";
  const natural = format
    ? format(serial, "x".repeat(Math.max(0, minLength - format(serial, "").length)))
    : label(place, minLength, maxLength);
  if (pattern === undefined) return natural;

  let expression;
  try {
    expression = new RegExp(pattern, "u");
  } catch {
    return natural;
  }
  const fits = (text: string) =>
    [...text].length >= minLength && [...text].length <= maxLength && expression.test(text);
  if (fits(natural)) return natural;
  for (const text of textsMatching(pattern, serial, minLength)) {
    // Where the pattern has no anchor, the rest is free.
    const filler = "x".repeat(Math.max(0, minLength - [...text].length));
    const found = [text, text + filler, filler + text].find(fits);
    if (found !== undefined) return found;
  }
  return natural;
}

/** Scripts make names and paths of these, so two empty ones would clash. */
const IDENTIFIER = /(id|name|key|title|label|slug|path|file|dir|folder|branch|ref)s?$/i;
const TROUBLE = /error|blocker|refusal/i;
const SAYS_EMPTY = /\b(empty|blank)\b|""|''|为空|留空|空字符串/i;
const SAYS_NEVER = /\b(non-?|not (be )?|never (be )?)(empty|blank)|不[能得可]?为空/i;

/**
 * Scripts end loops, and give up, on whether a text is empty. One that reports trouble is empty first, so that
 * the main path is shown; one that is said to be empty at times takes turns; the rest wait for a third round.
 */
function isEmptyAt(place: Place, { description = "", default: fallback }: JsonSchema): boolean {
  if (TROUBLE.test(place.name)) return choose([true, false], place)!;
  if (fallback === "" || (SAYS_EMPTY.test(description) && !SAYS_NEVER.test(description)))
    return choose([false, true], place)!;
  return !IDENTIFIER.test(place.name) && place.indexes.length === 0 && place.loopRound % 3 === 0;
}

function label({ name, turn, indexes }: Place, minLength: number, maxLength: number): string {
  const characters = [...[name, turn, ...indexes.map((index) => index + 1)].join("-")];
  // The end is the part that differs.
  const kept = characters.slice(Math.max(0, characters.length - maxLength));
  return kept.join("") + "x".repeat(Math.max(0, minLength - kept.length));
}
