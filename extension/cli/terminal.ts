import { jsonForLogs, withoutLogCommands } from "../wording/buildLogs";
import { oneLine } from "../wording/text";

export const EXIT = { ok: 0, errored: 1, refused: 2, stopped: 3, findings: 4 } as const;

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

// eslint-disable-next-line no-control-regex -- these are what it looks for
const CONTROL_CHARACTERS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text from a script, file or model, with nothing in it that a terminal or a CI runner would obey. */
export function plain(text: string): string {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return withoutLogCommands(text.replaceAll("\r\n", "\n").replace(CONTROL_CHARACTERS, escape));
}

export function plainLine(text: string, limit = 100): string {
  return plain(oneLine(text, limit));
}

const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\uff01-\uff60]/gu;

/** How many columns a line takes. */
export function columnsOf(text: string): number {
  return text.replace(WIDE, "  ").length;
}

export function indented(text: string, by = 2): string {
  return plain(text).replace(/^(?=.)/gm, " ".repeat(by));
}

export function paint(colour: keyof typeof COLOURS, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? `\x1b[${COLOURS[colour]}m${text}\x1b[0m` : text;
}

export function print(text = ""): void {
  process.stdout.write(text + "\n");
}

export function printJson(value: unknown): void {
  print(jsonForLogs(value));
}

/** In a pipe it stays exact, so that it can be applied. */
export function printPatch(patch: string): void {
  process.stdout.write(process.stdout.isTTY ? plain(patch) : patch);
}

export function printAside(text: string): void {
  process.stderr.write(text + "\n");
}

/** Rows of a label and its lines, with the labels aligned. A row with no lines is left out. */
export function labelled(rows: [label: string, lines: string[]][]): string {
  const shown = rows.filter(([, lines]) => lines.length > 0);
  const width = Math.max(0, ...shown.map(([label]) => label.length)) + 2;
  const indent = "\n" + " ".repeat(width + 2);
  const row = ([label, lines]: (typeof rows)[number]) =>
    `  ${paint("dim", label.padEnd(width))}${plain(lines.join("\n")).replaceAll("\n", indent)}`;
  return shown.map(row).join("\n");
}

export function hasKeyboard(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Undefined if the signal aborts or the input ends first. */
export async function prompt(question: string, signal?: AbortSignal): Promise<string | undefined> {
  const { createInterface } = await import("node:readline");
  const lines = createInterface({ input: process.stdin, output: process.stderr, signal });
  // While it reads, the terminal gives Ctrl-C to it and not to the process.
  lines.on("SIGINT", () => {
    lines.close();
    process.kill(process.pid, "SIGINT");
  });
  const answer = await new Promise<string | undefined>((resolve) => {
    lines.on("close", () => resolve(undefined));
    lines.question(question, resolve);
  });
  lines.close();
  if (answer === undefined) printAside("");
  return answer?.trim();
}

export function table(header: string[], rows: string[][]): string {
  const widths = header.map((title, column) =>
    rows.reduce((most, row) => Math.max(most, columnsOf(row[column]!)), columnsOf(title)),
  );
  const line = (row: string[]) =>
    row
      .map((cell, column) => cell + " ".repeat(widths[column]! - columnsOf(cell)))
      .join("  ")
      .trimEnd();
  return [paint("dim", line(header)), ...rows.map(line)].join("\n");
}
