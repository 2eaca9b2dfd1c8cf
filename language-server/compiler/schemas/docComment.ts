import { t } from "@vscode/l10n";
import type ts from "typescript";
import type { Json } from "../../../extension/base/json";
import type { JsonSchema } from "../../../extension/base/schema";
import { isOneOf } from "../facade/members";
import { nearestName } from "../spelling";

const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"] as const;
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems"] as const;
export const TAGS = [...BOUNDS, ...COUNTS, "pattern", "format", "default"] as const;
type Tag = (typeof TAGS)[number];

/** The formats that answers are validated against. */
export const FORMATS = (
  "date time date-time duration uri uri-reference iri iri-reference uri-template url email idn-email " +
  "hostname idn-hostname ipv4 ipv6 regex uuid json-pointer json-pointer-uri-fragment relative-json-pointer"
).split(" ");

const OTHER_TAGS = ["deprecated", "example", "internal", "remarks", "see", "since", "todo"];
// Within a line of the description only known tags count, so that "@mentions" stays prose.
const FIRST_TAG = new RegExp(`^[ \\t]*@\\w|\\s@(?:${[...TAGS, ...OTHER_TAGS].join("|")})\\b|$(?![^])`, "m");

const IN_PLAIN_COMMENT = new RegExp(`\\n\\s*/[/*]\\s*@(${TAGS.join("|")})\\s`);

/** Read from the text, since TypeScript attaches no JSDoc to a member in mid-line: `{ /** doc *\/ a: 1 }`. */
function docComment(member: ts.Node): string | undefined {
  const trivia = member.getSourceFile().text.slice(member.pos, member.getStart());
  if (!trivia.includes("/**")) return undefined;
  const last = [...trivia.matchAll(/\/\/.*|\/\*[^]*?\*\//g)].findLast(([comment]) =>
    comment.startsWith("/**"),
  );
  if (!last) return undefined;
  const startsLine = trivia.slice(0, last.index).includes("\n");
  const endsLine = trivia.slice(last.index + last[0].length).includes("\n");
  const followsMember = /[;,\w\]>"']/.test(member.getSourceFile().text[member.pos - 1] ?? "");
  if (followsMember && endsLine && !startsLine) return undefined;
  return last[0]
    .slice(3, -2)
    .replace(/^[ \t]*\*? ?/gm, "")
    .trim();
}

/** Told of a tag that has no effect, and of the tag that was probably meant in its place. */
export type IgnoreTag = (message: string, respelling?: { written: string; meant: string }) => void;

/** A member's schema with its JSDoc applied. */
export function documented(schema: JsonSchema, member: ts.Node, ignore: IgnoreTag): JsonSchema {
  const comment = docComment(member);
  if (!comment) {
    const [, tag] =
      IN_PLAIN_COMMENT.exec(member.getSourceFile().text.slice(member.pos, member.getStart())) ?? [];
    if (tag) ignore(t("@{0} is ignored: {1}.", tag, t("only a /** … */ comment before the member is read")));
    return schema;
  }
  if (comment.includes("@")) checkTagNames(schema, comment, ignore);
  const firstTag = comment.search(FIRST_TAG);
  const description = comment.slice(0, firstTag).trim();
  const result = { ...schema, ...(description && { description }) };
  for (const part of comment.slice(firstTag).split(/\s(?=@\w)/)) {
    const [, tag, text = ""] = /^@(\w+)([^]*)/.exec(part) ?? [];
    if (!isOneOf(TAGS, tag)) continue;
    const problem = applyTag(result, tag, text.trim());
    if (problem) ignore(t("@{0} is ignored: {1}.", tag, problem));
  }
  return result;
}

/** The tags that mean "at least" and "at most" for each type. */
const LIMITS: Record<string, [Tag, Tag]> = {
  number: ["minimum", "maximum"],
  string: ["minLength", "maxLength"],
  array: ["minItems", "maxItems"],
};

/** Finds a misspelt tag, and a limit that belongs to another type, such as `@maxLength` on a list. */
function checkTagNames(schema: JsonSchema, comment: string, ignore: IgnoreTag): void {
  const types = (schema.anyOf ?? [schema]).map(({ type }) => type).filter((type) => type !== "null");
  const limits = types.length === 1 ? LIMITS[String(types[0])] : undefined;
  // With no value after it, a word is a mention or a flag such as `@deprecated`.
  for (const [, written = "", value = ""] of comment.matchAll(/(?<!\S)@(\w+)[ \t]+(\S+)/g)) {
    const isLimit = /^(min|max)/i.test(written) && Number.isFinite(Number(value));
    const isKnown = isOneOf(TAGS, written);
    if (isKnown && schema.items && LIMITS[String(schema.items.type)]?.includes(written)) {
      ignore(t("@{0} is ignored: {1}.", written, t("it does not reach the items of a list")));
      continue;
    }
    const fitting = isLimit && limits ? limits[Number(/^max/i.test(written))] : undefined;
    const meant =
      fitting ?? (isKnown ? written : written === "regex" ? "pattern" : nearestName(written, TAGS));
    if (!meant || meant === written) continue;
    const problem = isKnown ? t("it does not apply to this type") : t("there is no such tag");
    ignore(t("@{0} is ignored: {1}. Write @{2}.", written, problem, meant), { written, meant });
  }
}

function applyTag(schema: JsonSchema, tag: Tag, text: string): string | undefined {
  const [word = ""] = text.split(/\s/);
  if (tag === "pattern") {
    const pattern = unicodePattern(text.split("\n")[0]!.trim());
    if (!pattern) return t("give it a valid regular expression, without slashes");
    schema.pattern = pattern;
  } else if (tag === "format") {
    if (!FORMATS.includes(word)) return t("use one of {0}", FORMATS.join(", "));
    schema.format = word;
  } else if (tag === "default") {
    const value = [text, word].flatMap(readings).find((reading) => admits(schema, reading));
    if (value === undefined) return t("write a JSON value of the member's type");
    schema.default = value;
  } else {
    const value = word === "" ? NaN : Number(word);
    if (!Number.isFinite(value)) return t("give it a number");
    if (isOneOf(COUNTS, tag) && (value < 0 || !Number.isInteger(value))) return t("give it a whole number");
    schema[tag] = value;
  }
  return undefined;
}

/** Validators compile patterns in Unicode mode, which refuses a needless escape such as `\-`, and `[\w-.]`. */
function unicodePattern(written: string): string | undefined {
  const respelt = written
    .replace(/(\\[dsw])-|(?<!\\)-(?=\\[dsw])/gi, "$1\\-")
    .replace(/\\(.)/g, (escape, character: string) =>
      /[-_"'!#%&,:;<=>@`~ ]/.test(character) ? `\\x${character.charCodeAt(0).toString(16)}` : escape,
    );
  return [written, respelt].find((pattern) => {
    try {
      return new RegExp(pattern, "u");
    } catch {
      return false;
    }
  });
}

function readings(text: string): Json[] {
  try {
    return [JSON.parse(text) as Json, text];
  } catch {
    return [text.replace(/^'(.*)'$/, "$1")];
  }
}

function admits(schema: JsonSchema, value: Json): boolean {
  if (schema.anyOf) return schema.anyOf.some((option) => admits(option, value));
  if (schema.enum) return schema.enum.includes(value);
  if (schema.const !== undefined) return schema.const === value;
  return (
    !schema.type || schema.type === (value === null ? "null" : Array.isArray(value) ? "array" : typeof value)
  );
}
