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
