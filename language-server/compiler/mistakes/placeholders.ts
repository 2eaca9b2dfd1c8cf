import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
import type { RuleContext } from "../rules/context";
import { libraryName } from "../symbols";
import { propertyValue } from "../syntax";

/** The second group is the first name inside it. `${NAME:-default}` and `${{ … }}` are other languages'. */
const PLACEHOLDER = /(?<!\\)\$\{(\s*([\p{ID_Start}_$][\p{ID_Continue}$]*)(?:[.?[( ][^{}\\]*)?)\}/gu;

/** `"Review ${path}"` in quotes sends those very characters. */
export function checkPlaceholders(context: RuleContext, literals: ts.StringLiteral[]): void {
  const suspects = literals.filter(({ text }) => text.includes("${"));
  // A script may fill in placeholders of its own, as in `text.replace("${name}", name)`.
  const replaced = new Set(suspects.filter(isSearchText).map(({ text }) => text));
  for (const literal of suspects) {
    // Backticks inside mean code or Markdown that quotes a template.
    if (/`[^`]*\$\{[^`]*`/.test(literal.text) || !isValue(literal) || isSearchText(literal)) continue;
    const meant = placeholdersIn(context, literal).find((written) => !replaced.has(written));
    if (!meant) continue;
    const message = t(
      "{0} is not filled in between quotes, and is used as it stands. Write the text in backticks.",
      meant,
    );
    const fix = context.findings.fix(t("Use backticks"), [literal, `\`${templateText(context, literal)}\``]);
    context.findings.add(Code.placeholderInQuotes, literal, message, fix);
  }
}

/** The placeholders that name a value of the script. One that the text itself sets is a shell's variable. */
export function placeholdersIn({ checker }: RuleContext, literal: ts.StringLiteralLike): string[] {
  return [...literal.getText().matchAll(PLACEHOLDER)].flatMap(([written, inside, name = ""]) => {
    const symbol = checker.resolveName(name, literal, ts.SymbolFlags.Value, false);
    const isOwn = symbol?.valueDeclaration?.getSourceFile() === literal.getSourceFile();
    const isApi = symbol && inside!.includes(".") && (libraryName(symbol) || ["args", "run"].includes(name));
    const word = name.replaceAll("$", "\\$");
    const isSetInside = new RegExp(`\\b${word}=(?!\\$\\{${word})|\\b(for|read( -\\w+)*) ${word}\\b`).test(
      literal.text,
    );
    return (isOwn || isApi) && !isSetInside && !isInEnv(literal, name) ? [written] : [];
  });
}

/** A quoted string as the inside of a template, with its placeholders live. */
export function templateText(context: RuleContext, literal: ts.StringLiteralLike): string {
  const written = literal.getText().slice(1, -1);
  if (!ts.isStringLiteral(literal)) return written;
  const live = placeholdersIn(context, literal);
  return written.replace(/\\[^]|`|\$\{[^{}]*\}?/g, (piece) =>
    piece.startsWith("\\") || live.includes(piece) ? piece : piece.replace(/^\$|`/g, "\\$&"),
  );
}

/** The command that the text is an argument of is given a variable of this name. */
function isInEnv(literal: ts.Node, name: string): boolean {
  const options = ts.findAncestor(literal, ts.isCallExpression)?.arguments[2];
  return propertyValue(propertyValue(options, "env"), name) !== undefined;
}

function isValue(literal: ts.Node): boolean {
  const { parent } = literal;
  return !ts.isLiteralTypeNode(parent) && (parent as ts.NamedDeclaration).name !== literal;
}

function isSearchText(literal: ts.Node): boolean {
  const { parent } = literal;
  if (!ts.isCallExpression(parent) || parent.arguments[0] !== literal) return false;
  return /\.(replace|replaceAll|split|includes|indexOf|startsWith|endsWith|grep)$/.test(
    parent.expression.getText(),
  );
}
