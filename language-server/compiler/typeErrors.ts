import { t } from "@vscode/l10n";
import ts from "typescript";
import type { Findings } from "./findings";
import { defaultExportEdits, entryPointEdits } from "./mistakes/uncalled";
import { strayBrace, type TypedScript } from "./program";
import type { RuleContext } from "./rules/context";
import { warnOfPersonaKey } from "./rules/personas";
import { facadeName, unionMembers } from "./symbols";
import { nodeAt, walk } from "./syntax";

const STATEMENT_EXPECTED = 1128;
const TOKEN_EXPECTED = 1005;
const MISPLACED_MODIFIER = 1184;
const MISPLACED_IMPORT = 1232;
const MISPLACED_EXPORTS = [1231, 1233, 1258];
const MISPLACED_NAMESPACES = [1234, 1235];
const UNKNOWN_MODULES = [2307, 2792];
const UNKNOWN_NAMES = [2304, 2552, 2580, 2584, 2591];
const NEWER_NAMES = [2550, 2583];
const UNKNOWN_PROPERTY = 2339;
const TOO_FEW_ARGUMENTS = 2554;
const NEEDS_ARGUMENT = /^(Agent\.ask|artifact\..*|hole|model|phase|report|world\.run)$/;
const EXCESS_PROPERTIES = [2353, 2561];

const noImportsAdvice = () =>
  t(
    "A workflow cannot import anything: it sees only ES2022 and the workflow API. Use files, git and world.run() to reach the workspace, and write helpers in this file.",
  );
const noExportsAdvice = () =>
  t("A workflow exports nothing. Remove `export`, and give its result with a top-level `return`.");
const noDeclareAdvice = () => t("Remove `declare`: write a plain `interface`, `type` or `const`.");
const noTimersAdvice = () => t("To wait, write `await sleep(ms)`.");

const MISSING_GLOBALS = new Map([
  ["console", () => t("Use log() for progress and report() for results.")],
  ["process", () => t("Take inputs from `args`, and run programs with world.run().")],
  ["require", noImportsAdvice],
  ["fetch", () => t('A script has no network. Run a program that does, as in world.run("curl", [url]).')],
  ["setTimeout", noTimersAdvice],
  ["setInterval", noTimersAdvice],
]);

/** Reports TypeScript's errors, reworded where they would puzzle someone who cannot see the wrapper. */
export function checkTypes(script: TypedScript, findings: Findings): void {
  const { program, file, text } = script;
  const stray = strayBrace(text, file);
  const syntactic = program.getSyntacticDiagnostics(file);
  // After a stray brace, and in the wrapper, the parser only complains about the wrapper.
  const own = syntactic.filter(({ start }) => start < (stray ?? text.end + 1));
  for (const { code, start, length, messageText } of own) {
    findings.add(code, [start, start + length], ts.flattenDiagnosticMessageText(messageText, "\n"));
  }
  if (own.length > 0) return;
  if (stray !== undefined) {
    findings.add(
      STATEMENT_EXPECTED,
      [stray, stray + 1],
      t("This } closes nothing. Remove it, or add its {."),
    );
  } else if (syntactic.length > 0) {
    const end = text.start + text.source.trimEnd().length;
    const message = t(
      "The script ends too early. Finish the last statement, and close every bracket, template and comment.",
    );
    findings.add(TOKEN_EXPECTED, [end - 1, end], message);
  } else {
    for (const diagnostic of program.getSemanticDiagnostics(file)) explain(script, diagnostic, findings);
    if (text.source.includes("import")) walk(script.body, (node) => refuseImport(node, findings));
  }
}

/** `@ts-ignore` can hide a missing argument from TypeScript, but the rules go on to read it. */
export function checkArgumentCounts({ table, findings }: RuleContext): void {
  for (const { call, member, name } of table.calls) {
    if (call.arguments.length > 0 || !NEEDS_ARGUMENT.test(member)) continue;
    findings.add(TOO_FEW_ARGUMENTS, name, t("{0}() needs an argument.", name.text));
  }
}

function refuseImport(node: ts.Node, findings: Findings): void {
  const isMeta = ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword;
  if (isMeta || node.kind === ts.SyntaxKind.ImportKeyword)
    findings.add(MISPLACED_IMPORT, node, noImportsAdvice());
}

function explain(script: TypedScript, diagnostic: ts.Diagnostic, findings: Findings): void {
  const { file, checker } = script;
  const { code, start = 0, length = 0 } = diagnostic;
  const node = nodeAt(file, start);
  const written = file.text.slice(start, start + length);
  const original = ts.flattenDiagnosticMessageText(diagnostic.messageText, "\n");
  const add = (message: string) => findings.add(code, [start, start + length], message);

  if (code === MISPLACED_MODIFIER && (written === "export" || written === "declare")) {
    const [words, isDefault] = /^\w+\s+(default\s+)?/.exec(file.text.slice(start, node.parent.end))!;
    const calling = written === "export" ? entryPointEdits(script, node.parent, !!isDefault) : [];
    const title =
      calling.length > 0 ? t("Remove `export`, and call the function") : t("Remove `{0}`", written);
    const fix = findings.fix(title, [[start, start + words.length], ""], ...calling);
    findings.add(code, node, written === "export" ? noExportsAdvice() : noDeclareAdvice(), fix);
  } else if (code === MISPLACED_IMPORT) add(noImportsAdvice());
  else if (UNKNOWN_MODULES.includes(code)) {
    if (ts.findAncestor(node, ts.isImportTypeNode)) add(noImportsAdvice());
  } else if (MISPLACED_EXPORTS.includes(code)) {
    const edits = defaultExportEdits(script, ts.findAncestor(node, ts.isExportAssignment));
    const fix = edits && findings.fix(t("Remove `export`, and call the function"), ...edits);
    findings.add(code, [start, start + length], noExportsAdvice(), fix);
  } else if (MISPLACED_NAMESPACES.includes(code)) {
    add(t("A workflow cannot declare a namespace or module. Use plain types and objects."));
  } else if (UNKNOWN_NAMES.includes(code) && MISSING_GLOBALS.has(written)) {
    add(t("Cannot find name '{0}'. {1}", written, MISSING_GLOBALS.get(written)!()));
  } else if (NEWER_NAMES.includes(code)) {
    add(
      t("`{0}` is newer than ES2022, which is all that a workflow can use. Write it another way.", written),
    );
  } else if (code === UNKNOWN_PROPERTY && isOnPendingAsk(checker, node)) {
    const isHandler = written === "catch" || written === "finally";
    add(
      `${original} ${isHandler ? t("Use `try` around `await`, or wrap the ask in Promise.resolve().") : t("Await the ask first.")}`,
    );
  } else if (EXCESS_PROPERTIES.includes(code) && isPersonaKey(checker, node)) {
    warnOfPersonaKey(node, findings);
  } else add(original);
}

function isOnPendingAsk(checker: ts.TypeChecker, { parent }: ts.Node): boolean {
  if (!ts.isPropertyAccessExpression(parent)) return false;
  return facadeName(checker.getTypeAtLocation(parent.expression).getSymbol()) === "Node";
}

function isPersonaKey(checker: ts.TypeChecker, key: ts.Node): boolean {
  const object = key.parent.parent;
  const expected = ts.isObjectLiteralExpression(object) ? checker.getContextualType(object) : undefined;
  return !!expected && unionMembers(expected).some((type) => facadeName(type.getSymbol()) === "AgentPersona");
}
