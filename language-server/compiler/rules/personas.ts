import { t } from "@vscode/l10n";
import ts from "typescript";
import { meansReadOnly } from "../../../extension/protocol/script";
import { Code } from "../codes";
import type { Findings } from "../findings";
import { nearestName } from "../spelling";
import { constInitializer, facadeName, unionMembers } from "../symbols";
import { isAssignment, literalText, propertyValue, unwrap, writtenText } from "../syntax";
import { callsOf, requireLiteral, type RuleContext } from "./context";

const PERSONA_KEYS = ["system", "model", "readOnly", "onlyTools", "worktree", "maxRounds", "budget"];
const MAX_SEARCHES = 1024;
const computedModelAdvice = () =>
  t(
    'Name the model with a string literal, because models are resolved before the run. To choose at run time, choose between literals: hard ? model("a") : model("b").',
  );
const badBudgetAdvice = () =>
  t(
    "budget.webSearch must be an integer literal from 0 to {0}, or a constant or choice of them.",
    MAX_SEARCHES,
  );

/** A type that a persona's field may have, and where it comes from. */
interface Value {
  type: ts.Type;
  node: ts.Expression;
}

/** Checks each persona's model and budget, and returns the model ids that the script names. */
export function checkPersonas(context: RuleContext): string[] {
  const { checker, findings } = context;
  const models = new Set<string>();
  for (const { call } of callsOf(context, "model")) {
    const id = requireLiteral(context, Code.computedModel, call.arguments[0]!, computedModelAdvice());
    if (id?.trim()) models.add(id);
    else if (id !== undefined)
      findings.add(Code.computedModel, call.arguments[0]!, t("A model's id cannot be blank."));
  }
  const parts = [...personaParts(context)];
  const valuesOf = (path: string[]) =>
    parts.flatMap(([part, key]) =>
      key && key !== path[0] ? [] : valuesAt(checker, part, key ? path.slice(1) : path),
    );
  for (const { type, node } of valuesOf(["model"])) {
    if (type.isStringLiteral() && type.value.trim()) models.add(type.value);
    else if (facadeName(type.getSymbol()) !== "ModelRef")
      findings.add(Code.computedModel, node, computedModelAdvice());
  }
  for (const { type, node } of valuesOf(["budget", "webSearch"])) {
    const count = type.isNumberLiteral() ? type.value : NaN;
    if (!Number.isInteger(count) || count < 0 || count > MAX_SEARCHES)
      findings.add(Code.badBudget, node, badBudgetAdvice());
  }
  return [...models];
}

/** `key` is one that a persona does not have. */
export function warnOfPersonaKey(key: ts.Node, findings: Findings): void {
  const name = literalText(key) ?? key.getText();
  const property = key.parent;
  if (
    name === "tools" &&
    ts.isPropertyAssignment(property) &&
    meansReadOnly(literalText(property.initializer))
  ) {
    const message = t("This is the old way to write readOnly: true, and has that effect.");
    const fix = findings.fix(t("Write {0}", "readOnly: true"), [property, "readOnly: true"]);
    return findings.add(Code.unknownPersonaKey, key, message, fix);
  }
  const meant = /prompt|instruction/i.test(name) ? "system" : nearestName(name, PERSONA_KEYS);
  const isFree = meant && ts.isPropertyAssignment(property) && !propertyValue(property.parent, meant);
  findings.add(
    Code.unknownPersonaKey,
    key,
    t('"{0}" is ignored. The keys here are {1}.', name, PERSONA_KEYS.join(", ")),
    isFree ? findings.fix(t('Change it to "{0}"', meant), [key, meant]) : undefined,
  );
}

/** Whether the text shows that a subagent is neither read-only nor in a worktree. */
export function editsWorkspace(checker: ts.TypeChecker, persona: ts.Expression | undefined): boolean {
  if (!persona) return true;
  const tools = valuesAt(checker, persona, ["tools"]);
  if (tools.length > 0 && tools.every(({ type }) => type.isStringLiteral() && meansReadOnly(type.value)))
    return false;
  const fields = unionMembers(checker.getTypeAtLocation(persona)).flatMap((type) => [
    type.getProperty("readOnly"),
    type.getProperty("worktree"),
  ]);
  const written = [...valuesAt(checker, persona, ["readOnly"]), ...valuesAt(checker, persona, ["worktree"])];
  // A value typed AgentPersona that cannot be followed to its text may be either.
  const isOpaque = fields.some(isFacadeField) && !constInitializer(checker, persona);
  return !isOpaque && written.every(({ type }) => checker.typeToString(type) === "false");
}

/** The approval promises this, so only a persona written in place counts: a variable could be changed. */
export function isSurelyReadOnly(persona: ts.Expression | undefined): boolean {
  const literal = persona && unwrap(persona);
  if (!literal || !ts.isObjectLiteralExpression(literal)) return false;
  const isPlain = literal.properties.every(({ name }) => name && !ts.isComputedPropertyName(name));
  return isPlain && propertyValue(literal, "readOnly")?.kind === ts.SyntaxKind.TrueKeyword;
}

/** The fields that an answer depends on, each by its value if that is a literal, or else as written. */
export function personaKey(checker: ts.TypeChecker, persona: ts.Expression | undefined): string {
  const valuesOf = (path: string[]) => (persona ? valuesAt(checker, persona, path) : []);
  const asText = valuesOf([]).filter(({ type }) => type.flags & ts.TypeFlags.StringLike);
  const fields = [[...asText, ...valuesOf(["system"])], valuesOf(["readOnly"]), valuesOf(["maxRounds"])];
  const tools = valuesOf(["onlyTools"]);
  // Only if given, so that the keys of stored scripts stay as they are.
  if (tools.length > 0) fields.push(tools);
  const describe = ({ type, node }: Value) =>
    type.isLiteral() ? type.value : writtenText(constInitializer(checker, node) ?? node);
  return JSON.stringify(fields.map((values) => values.map(describe)));
}

/**
 * What is passed to `agent`, every object literal written where an `AgentPersona` is expected, and, with its
 * key, each value assigned to a persona's field.
 */
function personaParts(context: RuleContext): Map<ts.Expression, string | undefined> {
  const { checker, table } = context;
  const passed = callsOf(context, "agent").flatMap(({ call }) => call.arguments.slice(1, 2));
  const parts = new Map<ts.Expression, string | undefined>(passed.map((persona) => [persona, undefined]));
  if (parts.size === 0) return parts;
  const variables = new Set(passed.filter(ts.isIdentifier).map((name) => checker.getSymbolAtLocation(name)));
  for (const node of table.objectsAndAssignments) {
    if (isAssignment(node) && ts.isPropertyAccessExpression(node.left)) {
      const { name, expression } = node.left;
      if (name.text !== "model" && name.text !== "budget") continue;
      const owner = checker.getSymbolAtLocation(expression);
      if ((owner && variables.has(owner)) || isFacadeField(checker.getSymbolAtLocation(name)))
        parts.set(node.right, name.text);
    }
    if (!ts.isObjectLiteralExpression(node)) continue;
    if (!propertyValue(node, "model") && !propertyValue(node, "budget")) continue;
    const expected = unionMembers(checker.getContextualType(node) ?? checker.getUnknownType());
    if (expected.some((type) => isFacadeField(type.getProperty("model")))) parts.set(node, undefined);
  }
  return parts;
}

/** A field of a value typed AgentPersona, which was checked where it was written. */
function isFacadeField(symbol: ts.Symbol | undefined): boolean {
  return facadeName(symbol)?.startsWith("AgentPersona.") ?? false;
}

/** Follows the text where it can, since an object literal's own type widens "a" to string. */
function valuesAt(
  checker: ts.TypeChecker,
  written: ts.Expression,
  path: string[],
  seen = new Set<ts.Node>(),
): Value[] {
  const node = unwrap(written);
  const [key, ...rest] = path;
  const follow = (next: ts.Expression, remaining = path) => valuesAt(checker, next, remaining, seen);
  if (seen.has(node)) return [];
  seen.add(node);
  if (ts.isPropertyAccessExpression(node) && isFacadeField(checker.getSymbolAtLocation(node.name))) return [];
  if (key === undefined)
    return typesAt(checker, typeOfValue(checker, node), []).map((type) => ({ type, node }));
  if (ts.isConditionalExpression(node)) return [...follow(node.whenTrue), ...follow(node.whenFalse)];
  if (ts.isSatisfiesExpression(node) || ts.isAssertionExpression(node)) return follow(node.expression);
  if (ts.isObjectLiteralExpression(node)) {
    const own = propertyValue(node, key);
    const spreads = node.properties.filter(ts.isSpreadAssignment).filter(({ pos }) => !own || pos > own.pos);
    return [...(own ? follow(own, rest) : []), ...spreads.flatMap(({ expression }) => follow(expression))];
  }
  const initializer = constInitializer(checker, node);
  if (initializer) return follow(initializer);
  return typesAt(checker, typeOfValue(checker, node), path).map((type) => ({ type, node }));
}

/** At the name in `{ model }`, TypeScript gives the widened type of the property, not of the variable. */
function typeOfValue(checker: ts.TypeChecker, node: ts.Expression): ts.Type {
  const variable = checker.getShorthandAssignmentValueSymbol(node.parent);
  return variable ? checker.getTypeOfSymbol(variable) : checker.getTypeAtLocation(node);
}

function typesAt(checker: ts.TypeChecker, type: ts.Type, path: string[]): ts.Type[] {
  const [key, ...rest] = path;
  const members = unionMembers(checker.getBaseConstraintOfType(type) ?? type);
  if (key === undefined) return members.filter(({ flags }) => !(flags & ts.TypeFlags.Undefined));
  return members.flatMap((member) => {
    const field = member.getProperty(key);
    return field && !isFacadeField(field) ? typesAt(checker, checker.getTypeOfSymbol(field), rest) : [];
  });
}
