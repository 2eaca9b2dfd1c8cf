// A CI runner obeys some of what a job prints: `::name::` at the start of a line, and `##[name]` anywhere in one.

/** Each match ends with the character to escape. */
const COMMAND = /^[^\S\n\r\u2028\u2029]*:(?=:[a-z])|##(?:vso)?\[/gim;

/** By default, puts a backslash where a runner would see a command. */
export function withoutLogCommands(text: string, escape = (character: string) => `\\${character}`): string {
  return text.replace(COMMAND, (whole) => whole.slice(0, -1) + escape(whole.slice(-1)));
}

/** JSON that parses to the same value, and in which a runner sees no command. */
export function jsonForLogs(value: unknown, indent?: number): string {
  return JSON.stringify(value, undefined, indent).replace(/##(vso)?\[/gi, "##$1\\u005b");
}
