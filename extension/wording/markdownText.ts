// Puts a script's or a model's text into Markdown so that it stays text: no link, image, tag, heading or mention.
import { withoutLogCommands } from "./buildLogs";

const CODE_SPAN = /((?<!`)`[^`\n]+`(?!`))/;
/** What starts markup anywhere, what does so at the start of a line, and what makes a bare address a link. */
const MARKUP = /[\\`*_[\]<>&|~$#]|^[-+=:]|(?<=^\d+)[.)]|:(?=\/\/)|(?<=\bwww)\./gi;

const printable = (text: string) =>
  text.replace(/\r\n?|[\x85\u2028\u2029]/g, "\n").replace(/(?![\t\n])\p{Cc}/gu, " ");

/** A backslash does not stop a mention or a mail link, but a space of no width does. */
const escaped = (text: string) => text.replace(MARKUP, "\\$&").replaceAll("@", "@\u200b");

/** On one line, for a heading, a list's item or a table's cell. */
export function inlineText(text: string): string {
  return escaped(printable(text).replace(/\s+/g, " ").trim());
}

/** Keeps its lines, and what it has between backticks as code. */
export function proseText(text: string): string {
  const line = (whole: string) =>
    whole
      .split(CODE_SPAN)
      .map((part, index) => (index % 2 === 1 ? withoutLogCommands(part) : escaped(part)))
      .join("");
  const lines = printable(text)
    .split("\n")
    .map((each) => each.trim())
    .filter(Boolean);
  return lines.map(line).join("  \n");
}

export function fencedText(text: string, language = "text"): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${withoutLogCommands(printable(text)).trimEnd()}\n${fence}`;
}
