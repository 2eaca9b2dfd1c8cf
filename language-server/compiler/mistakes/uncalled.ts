import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
import type { Place } from "../findings";
import type { TypedScript } from "../program";
import type { RuleContext } from "../rules/context";
import { holeBody } from "../sites";
import { isInlineFunction, unwrap } from "../syntax";

interface NamedFunction {
  name: ts.Identifier;
  code: ts.FunctionLikeDeclaration;
}

const covers = (outer: ts.Node, inner: ts.Node) => outer.pos <= inner.pos && inner.end <= outer.end;

/** Nothing calls a `main` for the script, so a run would complete with none of its work done. */
export function checkUncalled(context: RuleContext, names: ts.Identifier[]): void {
  const { body, table, findings } = context;
  const unused = new Map(body.statements.flatMap(functionsIn).map((each) => [each.name.text, each]));
  for (const use of unused.size > 0 ? names : []) {
    const named = unused.get(use.text);
    if (named && isUseOf(named, use)) unused.delete(use.text);
  }
  const holes = table.sites.filter(({ kind, call }) => kind === "hole" && !holeBody(call));
  for (const named of unused.values()) {
    const { name, code } = named;
    const isAsync = ts.getCombinedModifierFlags(code) & ts.ModifierFlags.Async;
    const hasWork = isAsync || name.text === "main" || table.sites.some(({ call }) => covers(code, call));
    // The code that fills a hole may call it.
    if (!hasWork || holes.some(({ call }) => !covers(code, call))) continue;
    const edit = callingEdit(context, named);
    findings.add(
      Code.neverCalled,
      name,
      t(
        "Nothing calls {0}, so none of its work is done. A script runs from its first line: call it, or remove it.",
        name.text,
      ),
      edit && findings.fix(t("Call {0} and return its result", name.text), edit),
    );
  }
}

function functionsIn(statement: ts.Node): NamedFunction[] {
  if (ts.isFunctionDeclaration(statement))
    return statement.name && statement.body ? [{ name: statement.name, code: statement }] : [];
  const declarations = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [];
  return [...declarations].flatMap(({ name, initializer }) => {
    const code = initializer && unwrap(initializer);
    return code && isInlineFunction(code) && ts.isIdentifier(name) ? [{ name, code }] : [];
  });
}

/** By spelling alone, which can only make a function seem used. */
function isUseOf({ code }: NamedFunction, use: ts.Identifier): boolean {
  const { parent } = use;
  const isItsName = (parent as ts.NamedDeclaration).name === use && !ts.isShorthandPropertyAssignment(parent);
  return !isItsName && !covers(code, use);
}

/** Ends the script with a call of the function, unless it returns something else or the function needs arguments. */
function callingEdit(
  { body, text }: TypedScript,
  { name, code }: { name: { text: string }; code: NamedFunction["code"] },
): [Place, string] | undefined {
  const needed = code.parameters.filter(
    (each) => !each.questionToken && !each.initializer && !each.dotDotDotToken,
  );
  if (body.statements.some(ts.isReturnStatement) || needed.length > 0) return undefined;
  const lineBreaks = text.source.endsWith("\n") ? "\n" : "\n\n";
  return [[text.end, text.end], `${lineBreaks}return await ${name.text}();\n`];
}

/** What makes an exported entry point run, once its `export` is gone: a name if it has none, and a call. */
export function entryPointEdits(
  script: TypedScript,
  statement: ts.Node,
  isDefault: boolean,
): [Place, string][] {
  if (ts.isFunctionDeclaration(statement) && !statement.name) {
    const at = statement.getChildren().find(({ kind }) => kind === ts.SyntaxKind.FunctionKeyword)!.end;
    const call = callingEdit(script, { name: { text: "main" }, code: statement });
    return [[[at, at], " main"], ...(call ? [call] : [])];
  }
  const [named] = functionsIn(statement);
  if (!named || !(isDefault || /^(main|run|workflow)$/.test(named.name.text))) return [];
  const outside = script.file.text.slice(0, statement.pos) + script.file.text.slice(statement.end);
  const isCalled = new RegExp(`(?<![\\w$.])${named.name.text.replaceAll("$", "\\$")}\\(`).test(outside);
  const call = isCalled ? undefined : callingEdit(script, named);
  return call ? [call] : [];
}

/** The same for `export default main` and `export default async () => {…}`. */
export function defaultExportEdits(script: TypedScript, statement: ts.ExportAssignment | undefined) {
  if (!statement) return undefined;
  const value = statement.expression;
  const isInline = isInlineFunction(value);
  const named = isInline
    ? { name: { text: "main" }, code: value }
    : script.body.statements.flatMap(functionsIn).find(({ name }) => name.text === value.getText());
  const call = named && callingEdit(script, named);
  const start = statement.getStart();
  const removal: [Place, string] = isInline
    ? [[start, value.getStart()], "const main = "]
    : [[start, statement.end], ""];
  return call && [removal, call];
}
