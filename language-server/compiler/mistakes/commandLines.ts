import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
import { worldOpOf } from "../facade/members";
import type { RuleContext } from "../rules/context";
import { literalText } from "../syntax";

/** Their first argument is a subcommand or a flag, which never has a space in it. */
const HAS_SUBCOMMANDS = /^(git|gh|npm|npx|pnpm|yarn|cargo|go|docker|kubectl|pip3?|uv|poetry|dotnet)$/;
const NEEDS_SHELL = /[|&;<>$`*?(){}\\\n]|(^|\s)[~#]|^\s*(\w+=|cd\s)/;
const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;

/** There is no shell to split a line into words, so it would fail, perhaps after much paid work. */
export function checkCommandLines(context: RuleContext): void {
  for (const { call, member } of context.table.calls) {
    if (worldOpOf(member) !== "run") continue;
    const [first, list] = call.arguments;
    const program = literalText(first)?.trim() ?? "";
    const subcommand = list && ts.isArrayLiteralExpression(list) ? list.elements[0] : undefined;
    if (/\s/.test(program) && !isPath(program)) warnOfLine(context, program, first!, list);
    else if (subcommand && HAS_SUBCOMMANDS.test(program)) checkSubcommand(context, subcommand);
  }
}

/** As `C:\Program Files\tool.exe` and `./my tools/check.sh` are, and `./check.sh src/a.ts` is not. */
function isPath(program: string): boolean {
  const [first = "", ...rest] = program.split(/\s+/);
  const hasExtension = (word: string) => /\w\.\w+$/.test(word);
  const endsAsPath = /[/\\]/.test(rest.at(-1)!) || hasExtension(rest.at(-1)!);
  return (
    /[/\\]/.test(first) && !hasExtension(first) && endsAsPath && !rest.some((word) => word.startsWith("-"))
  );
}

function wordsOf(line: string): string[] {
  return line.match(WORD)!.map((word) => JSON.stringify(word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")));
}

function warnOfLine({ findings }: RuleContext, line: string, first: ts.Node, list?: ts.Expression): void {
  const needsShell = NEEDS_SHELL.test(line);
  const [program, ...words] = needsShell ? ['"sh"', '"-c"', JSON.stringify(line)] : wordsOf(line);
  const given =
    !list || list.getText() === "undefined"
      ? []
      : ts.isArrayLiteralExpression(list)
        ? list.elements.map((each) => each.getText())
        : [`...${list.getText()}`];
  const split = `${program}, [${[...words, ...given].join(", ")}]`;
  const fix = findings.fix(needsShell ? t("Run it with sh") : t("Split it into words"), [
    [first.getStart(), (list ?? first).end],
    split,
  ]);
  const message = t(
    "There is no shell, so this whole text is taken for a program's name. Give the program, then a list of its arguments: {0}.",
    needsShell ? '"sh", ["-c", …]' : split,
  );
  // A shell would take further arguments for its own.
  findings.add(Code.commandLine, first, message, needsShell && given.length > 0 ? undefined : fix);
}

function checkSubcommand({ findings }: RuleContext, argument: ts.Expression): void {
  const line = literalText(argument);
  const start = line ?? (ts.isTemplateExpression(argument) ? argument.head.text : "");
  if (!/^[a-z][\w:-]* /.test(start)) return;
  const isPlain = line !== undefined && !NEEDS_SHELL.test(line);
  findings.add(
    Code.commandLine,
    argument,
    t("There is no shell, so this is passed as one argument. Make each word an item of the list."),
    isPlain ? findings.fix(t("Split it into words"), [argument, wordsOf(line).join(", ")]) : undefined,
  );
}
