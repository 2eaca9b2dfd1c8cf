// What the options of `agent()` tell before the run: the models, agent types and schemas that it may use.
import { t } from "@vscode/l10n";
import ts from "typescript";
import { narrowSchema } from "../../../extension/base/narrowSchema";
import { messageOf } from "../../../extension/base/errors";
import type { Library } from "../../../extension/protocol/library";
import type { ScriptManifest } from "../../../extension/protocol/script";
import { type ClaudeSetup, EFFORTS } from "../../../extension/protocol/wire";
import { optionOf } from "../analysis/options";
import { Code } from "../codes";
import type { RuleContext } from "../rules/context";
import { constInitializer, unionMembers } from "../symbols";
import { propertyValue, unwrap, walk } from "../syntax";
import { agentTypesIn } from "./agentTypes";
import { literalValue } from "./literals";
import { metaOf } from "./meta";
import type { AgentUse } from "./sites";

const OPTIONS = ["label", "phase", "schema", "model", "effort", "isolation", "agentType"];
const CHOICES = { effort: EFFORTS, isolation: ["worktree"] };
/** A computed model is one of the script's strings, most likely one of these. */
const CLAUDE_MODEL = /^(haiku|sonnet|opus|fable|claude-(haiku|sonnet|opus|fable|\d)[\w.-]*)(\[1m\])?$/;

/** One place where an option is set. `texts` is absent if the script's text does not bound its value. */
interface Setting {
  node: ts.Expression;
  texts?: string[];
}

export function checkOptions(context: RuleContext, agents: AgentUse[], library: Library) {
  const { findings } = context;
  const strings = stringsOf(context);
  const settingsOf = (key: string) => settingsIn(context, agents, key);
  for (const { call } of agents) warnOfUnknownOptions(context, call?.arguments[1]);
  for (const [key, choices] of Object.entries(CHOICES)) {
    for (const { node, texts = [] } of settingsOf(key)) {
      // To TypeScript, `flag && "worktree"` may be empty, which is the same as left out.
      if (texts.every((text) => text === "" || choices.includes(text))) continue;
      findings.add(Code.badOption, node, t("{0} must be one of: {1}.", key, choices.join(", ")));
    }
  }

  const models = new Set<string>();
  const likelyModels = [...strings].filter((text) => CLAUDE_MODEL.test(text));
  for (const { node, texts } of settingsOf("model")) {
    const known = texts ?? likelyModels;
    for (const id of known) models.add(id);
    // In `args.model ?? "opus"`, the script names only the default.
    if (texts || (known.length > 0 && !fallbackOf(context.checker, node))) continue;
    const message = t(
      "This model is computed, but models are chosen before the run. One that the script does not name gives way to the run's model.",
    );
    findings.add(Code.notHonoured, node, message);
  }
  const agentTypes = checkAgentTypes(context, settingsOf("agentType"), library);
  for (const [name, { model }] of Object.entries(agentTypes))
    if (model && strings.has(name)) models.add(model);
  for (const unnamed of ["inherit", ""]) models.delete(unnamed);
  const setup: ClaudeSetup = { models: [...models], agentTypes };
  const makesBranches: boolean =
    settingsOf("isolation").length > 0 || Object.values(agentTypes).some((type) => type.isolation);
  const schemas = fixedSchemas(context, agents);
  const computedSchemas = agents
    .filter((use) => !schemas[use.ask.id] && (use.ask.call.typeArguments ?? hasHiddenOptions(use)))
    .map(({ ask }) => ask.id);
  return {
    setup,
    facts: { schemas, computedSchemas, models: setup.models, ...(makesBranches && { makesBranches }) },
  };
}

/** Those of `meta` only describe the script. */
function stringsOf({ body }: RuleContext): Set<string> {
  const [strings, { end }] = [new Set<string>(), metaOf(body)];
  walk(body, (node) => ts.isStringLiteralLike(node) && node.pos >= end && strings.add(node.text));
  return strings;
}

function settingsIn(context: RuleContext, agents: AgentUse[], key: string): Setting[] {
  const settingAt = (node: ts.Expression) => ({ node, texts: textsOf(context.checker, node) });
  const found = agents
    .flatMap(({ call }) => optionOf(context, call?.arguments[1], key)?.node ?? [])
    .map(settingAt);
  if (!agents.some(hasHiddenOptions)) return found;
  // Some options come from elsewhere, so any other property of that name may be this one.
  const seen = new Set<ts.Node>(found.map(({ node }) => node));
  const elsewhere = valuesOf(context, key).flatMap(({ node, value, isAssigned }): Setting[] => {
    if (seen.has(value) || ts.isObjectLiteralExpression(value)) return [];
    // Data may well have an `effort` of its own, so only a model is taken at its word.
    return [key === "model" && (isAssigned || looksLikeOptions(node)) ? settingAt(value) : { node: value }];
  });
  return [...found, ...elsewhere];
}

/** Whatever the script gives to a property of this name, in an object or by assignment. */
function valuesOf({ table }: RuleContext, key: string) {
  const isKey = (target: ts.Expression) =>
    ts.isPropertyAccessExpression(target)
      ? target.name.text === key
      : ts.isElementAccessExpression(target) && literalValue(target.argumentExpression) === key;
  return table.objectsAndAssignments.flatMap((node) => {
    const isAssigned = ts.isBinaryExpression(node) && isKey(node.left);
    const value = isAssigned ? node.right : propertyValue(node, key);
    return value ? [{ node, value, isAssigned }] : [];
  });
}

function hasHiddenOptions({ call }: AgentUse): boolean {
  const options = call?.arguments[1];
  return !call || call.arguments.some(ts.isSpreadElement) || (!!options && !isPlain(options));
}

const looksLikeOptions = (node: ts.Node) =>
  ts.isObjectLiteralExpression(node) &&
  node.properties.every(({ name }) => !name || ("text" in name && OPTIONS.includes(name.text)));

const isPlain = (options: ts.Expression) =>
  ts.isObjectLiteralExpression(options) && !options.properties.some(ts.isSpreadAssignment);

function textsOf(checker: ts.TypeChecker, written: ts.Expression): string[] | undefined {
  const variable = checker.getShorthandAssignmentValueSymbol(written.parent);
  const type = variable ? checker.getTypeOfSymbol(variable) : checker.getTypeAtLocation(written);
  const members = unionMembers(type).filter(
    ({ flags }) => !(flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Null)),
  );
  return members.every((member) => member.isStringLiteral()) ? members.map(({ value }) => value) : undefined;
}

function warnOfUnknownOptions({ checker, findings }: RuleContext, options: ts.Expression | undefined): void {
  const literal = options && unwrap(constInitializer(checker, options) ?? options);
  for (const { name } of literal && ts.isObjectLiteralExpression(literal) ? literal.properties : []) {
    if (!name || !("text" in name) || OPTIONS.includes(name.text)) continue;
    const message = t(
      'The option "{0}" of agent() is ignored. Its options are {1}.',
      name.text,
      OPTIONS.join(", "),
    );
    findings.add(Code.notHonoured, name, message);
  }
}

/** The types that the script may name. Where one is computed, that is all of them. */
function checkAgentTypes(
  context: RuleContext,
  settings: Setting[],
  library: Library,
): ClaudeSetup["agentTypes"] {
  if (settings.length === 0) return {};
  const { findings } = context;
  const entry = library("agentTypes");
  if ("problem" in entry) return (findings.add(Code.unknownAgentType, settings[0]!.node, entry.problem), {});
  const defined = agentTypesIn(entry.files);
  const definitionOf = (name: string) =>
    defined.get(name) ?? { ignored: [], problem: unknownType(name, [...defined.keys()]) };
  const used = new Set<string>();
  for (const { node, texts } of settings) {
    const names = texts ?? [...defined.keys()].filter((name) => !defined.get(name)!.problem);
    for (const name of names.filter((each) => each && !used.has(each))) {
      const { ignored, problem } = definitionOf(name);
      if (problem) findings.add(Code.unknownAgentType, node, problem);
      else used.add(name);
      if (ignored.length === 0) continue;
      const message = t(
        "The agent type {0} runs without these, which we cannot honour: {1}.",
        name,
        ignored.join(", "),
      );
      findings.add(Code.notHonoured, node, message);
    }
  }
  if (settings.some(({ texts }) => !texts)) {
    // A name in a table, or in the options of a helper, may never reach agent(). So it is no error.
    for (const { value: node } of valuesOf(context, "agentType")) {
      if (settings.some((setting) => setting.node === node && setting.texts)) continue;
      for (const name of textsOf(context.checker, fallbackOf(context.checker, node) ?? node)?.filter(
        Boolean,
      ) ?? []) {
        const problem = definitionOf(name).problem;
        if (problem) findings.add(Code.notHonoured, node, problem);
      }
    }
  }
  return Object.fromEntries([...used].map((name) => [name, defined.get(name)!.type]));
}

/** The `b` of `a ?? b` and `a || b`. */
function fallbackOf(checker: ts.TypeChecker, written: ts.Expression): ts.Expression | undefined {
  const node = unwrap(constInitializer(checker, written) ?? written);
  const operators = [ts.SyntaxKind.QuestionQuestionToken, ts.SyntaxKind.BarBarToken];
  return ts.isBinaryExpression(node) && operators.includes(node.operatorToken.kind) ? node.right : undefined;
}

const unknownType = (name: string, known: string[]) =>
  t("There is no agent type {0}. Define it in .claude/agents, or use one of: {1}.", name, known.join(", "));

/** A run takes each schema from its call. These are for those who read the script before it runs. */
function fixedSchemas({ checker, findings }: RuleContext, agents: AgentUse[]): ScriptManifest["schemas"] {
  const schemas: ScriptManifest["schemas"] = {};
  for (const { ask, call } of agents) {
    const options = call?.arguments[1];
    const written = options && isPlain(options) ? propertyValue(options, "schema") : undefined;
    const schema = written && literalValue(written, checker);
    try {
      if (schema) schemas[ask.id] = narrowSchema(schema);
    } catch (error) {
      findings.add(Code.throwsIfReached, written!, messageOf(error));
    }
  }
  return schemas;
}
