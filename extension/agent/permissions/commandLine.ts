// An allow-list: whatever is not known to be inert in that shell makes the line not plain.
// After a `#`, a quote would be part of a comment, and the next line a command.
const POSIX_ARGUMENTS = /^(?:[^;&|<>()#$`\\'"\p{Cc}]|\t|\\[^\p{Cc}]|'[^']*'|"(?:[^"$`\\]|\\[^\p{Cc}])*")*$/u;
// cmd.exe expands %x% and !x! even in quotes, and a .cmd shim parses its arguments a second time.
const WINDOWS_ARGUMENTS = /^(?:[^;&|<>()^%!$`"\p{Cc}]|\t|"[^&|<>^%!$`"\p{Cc}]*")*$/u;

const POSIX_PROGRAM = /^[\p{L}\d_./+@-]+(?=[ \t]|$)/u;
const WINDOWS_PROGRAM = /^[\p{L}\d_./\\:+-]+(?=[ \t]|$)/u;

/** The program, if the line is one call of it, with no chaining, substitution, redirection or variables. */
export function plainProgram(line: string, platform = process.platform): string | undefined {
  const [programPattern, argumentsPattern] =
    platform === "win32" ? [WINDOWS_PROGRAM, WINDOWS_ARGUMENTS] : [POSIX_PROGRAM, POSIX_ARGUMENTS];
  const program = programPattern.exec(line)?.[0];
  return program && argumentsPattern.test(line.slice(program.length)) ? program : undefined;
}

const MERGED_STREAMS = /[ \t]+2>&1[ \t]*$/;
const STAGE = /(?:[^|\\'"]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/g;
/** One word that the shell cannot turn into several, or into the names of files. */
const WORD = String.raw`(?:[\p{L}\d_.,:=/@%+-]|'[^']*'|"(?:[^"$\x60\\]|\\[^\p{Cc}])*")+`;
const COUNT = String.raw`-\d+|-[nc] *[+-]?\d+|--(?:lines|bytes)=[+-]?\d+`;
const GREP_OPTION = String.raw`-[EFGPivwxocnqa]+|-[ABCm] *\d+|--(?:color=never|line-buffered|ignore-case|invert-match)`;
/** These have no operand that names a file, so they read only the pipe. A pattern that starts with `-` would be an option. */
const FILTERS = [
  `(?:head|tail)(?: +(?:${COUNT}))?`,
  `grep(?: +(?:${GREP_OPTION}))*(?: +(?!['"]*-)${WORD}|(?: +-e +${WORD})+)(?: +(?:${GREP_OPTION}))*`,
].map((filter) => new RegExp(`^${filter}$`, "u"));

/**
 * The call that needs permission: the line without a `2>&1`, and without a pipe into filters that read no file.
 * cmd.exe has no such filters, and would run a file of that name from the workspace.
 */
export function callOf(line: string, platform = process.platform): { call: string; isPiped: boolean } {
  const stages = platform === "win32" ? [line] : (line.match(STAGE) ?? []);
  const [first = "", ...filters] = stages;
  const isFilter = (stage: string) => {
    const call = stage.replace(/^ +| +$/g, "");
    return plainProgram(call, platform) !== undefined && FILTERS.some((filter) => filter.test(call));
  };
  if (stages.join("|") !== line || !filters.every(isFilter)) return { call: line, isPiped: false };
  return { call: first.replace(MERGED_STREAMS, "").replace(/ +$/, ""), isPiped: filters.length > 0 };
}
