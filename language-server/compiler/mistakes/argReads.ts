import { t } from "@vscode/l10n";
import ts from "typescript";
import { groupBy } from "../../../extension/base/groupBy";
import type { Fix, ScriptHeader } from "../../../extension/protocol/script";
import { Code } from "../codes";
import { declaringEdit } from "../headerEdits";
import type { RuleContext } from "../rules/context";
import { nearestName } from "../spelling";
import { outermost, termsOf } from "../syntax";

interface ArgRead {
  /** The name as written: after a dot, in brackets or in a pattern. */
  key: ts.Identifier | ts.StringLiteralLike;
  /** The expression that has its value, or the pattern's element. */
  read: ts.Node;
}

const isKey = (node: ts.Node) => ts.isIdentifier(node) || ts.isStringLiteralLike(node);

/** An arg that the header does not declare can never be given, so a prompt would say "undefined". */
export function checkArgReads(
  context: RuleContext,
  header: ScriptHeader | undefined,
  names: ts.Identifier[],
): void {
  const { table, findings } = context;
  // What a broken header declares is not known.
  if (findings.errorCodes().some((code) => code === Code.headerSyntax || code === Code.headerValue)) return;
  const declared = new Map(Object.entries(header?.args ?? {}));
  const uses = [...table.values].flatMap(([node, value]) => (value === "args" ? [node] : []));
  const reads = uses.flatMap((use) => readsOf(context, use, names));
  for (const [name, own] of groupBy(reads, ({ key }) => key.text)) {
    const spec = declared.get(name);
    if (!spec && !(name in Object.prototype)) warnOfUndeclared(context, name, own, [...declared.keys()]);
    // Any other use may be a test for it, which TypeScript forgets inside a callback.
    else if (spec && !spec.required && spec.default === undefined && own.every(isPutInText)) {
      const message = t(
        'The argument "{0}" is optional, so this text may say "undefined". In the header, give it a default or make it required.',
        name,
      );
      for (const { key } of own) findings.add(Code.argNeverSet, key, message);
    }
  }
}

/** Follows `args` through casts, and into a constant that only renames it. */
function readsOf(context: RuleContext, use: ts.Node, names: ts.Identifier[]): ArgRead[] {
  const whole = outermost(use);
  const { parent } = whole;
  if (ts.isAssertionExpression(parent) || ts.isSatisfiesExpression(parent))
    return readsOf(context, parent, names);
  if (ts.isPropertyAccessExpression(parent) || ts.isElementAccessExpression(parent)) {
    const key = ts.isPropertyAccessExpression(parent) ? parent.name : parent.argumentExpression;
    const isWritten = ts.isPropertyAccessExpression(parent) ? isKey(key) : ts.isStringLiteralLike(key);
    return parent.expression === whole && isWritten ? [{ key: key as ArgRead["key"], read: parent }] : [];
  }
  if (!ts.isVariableDeclaration(parent) || parent.initializer !== whole) return [];
  const { name: target } = parent;
  if (ts.isObjectBindingPattern(target)) {
    return target.elements.flatMap((read) => {
      const key = read.propertyName ?? read.name;
      return isKey(key) && !read.dotDotDotToken ? [{ key, read }] : [];
    });
  }
  if (!ts.isIdentifier(target) || !(parent.parent.flags & ts.NodeFlags.Const)) return [];
  const isAlias = (name: ts.Identifier) =>
    name.text === target.text &&
    name !== target &&
    context.checker.getSymbolAtLocation(name)?.valueDeclaration === parent;
  return names.filter(isAlias).flatMap((alias) => readsOf(context, alias, names));
}

function isPutInText({ read }: ArgRead): boolean {
  const { parent } = outermost(read);
  if (ts.isCallExpression(parent)) return parent.expression.getText() === "String";
  return ts.isTemplateSpan(parent) || (termsOf(parent)?.some(ts.isStringLiteralLike) ?? false);
}

function warnOfUndeclared(context: RuleContext, name: string, reads: ArgRead[], declared: string[]): void {
  const { findings, text } = context;
  const meant = nearestName(name, declared);
  const problem = t('The header declares no argument "{0}", so this is always undefined.', name);
  const message = meant ? t('{0} Did you mean "{1}"?', problem, meant) : problem;
  const edit = meant ? undefined : declaringEdit(text, name, !reads.some(mayBeLeftOut));
  const declare = edit && findings.fix(t('Declare "{0}" in the header', name), edit);
  for (const read of reads)
    findings.add(Code.argNeverSet, read.key, message, meant ? respelling(context, read, meant) : declare);
}

/** The script tests for it, or has a fallback. */
function mayBeLeftOut({ read }: ArgRead): boolean {
  if (ts.isBindingElement(read)) return read.initializer !== undefined;
  const { parent } = outermost(read);
  const isTest = [
    ts.isIfStatement,
    ts.isConditionalExpression,
    ts.isPrefixUnaryExpression,
    ts.isTypeOfExpression,
  ];
  return isTest.some((is) => is(parent)) || (ts.isBinaryExpression(parent) && !termsOf(parent));
}

function respelling({ findings }: RuleContext, { key, read }: ArgRead, meant: string): Fix {
  const title = t('Change it to "{0}"', meant);
  const isWord = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u.test(meant);
  const written = isWord && ts.isIdentifier(key) ? meant : JSON.stringify(meant);
  if (ts.isBindingElement(read))
    return findings.fix(title, [key, read.propertyName ? written : `${written}: ${key.text}`]);
  if (isWord || !ts.isPropertyAccessExpression(read)) return findings.fix(title, [key, written]);
  return findings.fix(title, [[read.expression.end, read.end], `[${written}]`]);
}
