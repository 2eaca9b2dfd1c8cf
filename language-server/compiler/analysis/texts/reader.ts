import ts from "typescript";
import { termsOf } from "../../syntax";
import { declarationOf } from "../constants";
import type { Frame } from "../values/frame";
import { bare, isAccess, literalKey } from "../values/patterns";
import type { Choices } from "./choices";
import { hasWords, isSingle, itemsOf, partAt, partsOf, textOf, unknown, wholeText } from "./known";
import type { Item, Known, Lazy } from "./known";
import { readCall } from "./calls";
import { functionNamed, isUnchanged, type Source } from "./unchanged";

const Kind = ts.SyntaxKind;
const MAX_STEPS = 400;
const MAX_DEPTH = 40;
const EACH = new Set(["map", "flatMap", "forEach"]);

/** Where an expression is read: in one copy of its function, inside the helpers that the reader has entered. */
export interface Setting {
  frame?: Frame;
  entered?: Map<ts.Node, Item[]>;
}

export interface ReaderOptions {
  /** Without them, a value that may be several is unknown. */
  choices?: Choices;
  /** Once this many characters are known, it follows constants only. */
  enough?: number;
  /** How many variables it may read as they were set, though they change. The result is then only a likeness. */
  guesses?: number;
}

/** Works out a value through constants, literal lists and objects, parameters, and helpers that build text. */
export class Reader {
  /** The last argument that a parameter was followed to. */
  lastArgument?: ts.Node;
  private steps = 0;
  private depth = 0;
  private characters = 0;

  constructor(
    readonly source: Source,
    private readonly options: ReaderOptions = {},
  ) {}

  get hasEnough(): boolean {
    return this.characters >= (this.options.enough ?? Infinity);
  }

  /** One of `ways`, or undefined if this reader may not choose. */
  choose<T>(point: unknown, ways: readonly T[]): T | undefined {
    if (ways.length < 2) return ways[0];
    return this.hasEnough ? undefined : ways[this.options.choices?.pick(point, ways.length) ?? -1];
  }

  read(written: ts.Expression, setting: Setting): Known {
    const node = bare(written);
    if (ts.isStringLiteralLike(node)) return textOf(this.counted(node.text));
    if (++this.steps > MAX_STEPS || this.depth > MAX_DEPTH) return unknown(node);
    this.depth++;
    const value = this.compound(node, setting);
    this.depth--;
    return value ?? unknown(node);
  }

  items(elements: readonly ts.Expression[], setting: Setting): Item[] {
    return elements.flatMap((element) =>
      ts.isSpreadElement(element)
        ? itemsOf(this.read(element.expression, setting), element.expression)
        : () => this.read(element, setting),
    );
  }

  private counted(text: string): string {
    this.characters += text.length;
    return text;
  }

  private compound(node: ts.Expression, setting: Setting): Known | undefined {
    if (ts.isIdentifier(node)) return this.name(node, setting);
    if (ts.isTemplateExpression(node)) {
      const parts = partsOf(textOf(this.counted(node.head.text)), node);
      for (const { expression, literal } of node.templateSpans)
        parts.push(...partsOf(this.read(expression, setting), expression), this.counted(literal.text));
      return { kind: "text", parts };
    }
    if (ts.isCallExpression(node)) return readCall(this, node, setting);
    const awaited = ts.isAwaitExpression(node) ? bare(node.expression) : undefined;
    if (awaited && ts.isCallExpression(awaited)) return readCall(this, awaited, setting, true);
    if (ts.isBinaryExpression(node)) return this.binary(node, setting);
    if (ts.isConditionalExpression(node)) {
      const arm = this.choose(this.pointOf(node.condition), [node.whenTrue, node.whenFalse]);
      return arm && this.read(arm, setting);
    }
    if (ts.isArrayLiteralExpression(node)) return { kind: "list", items: this.items(node.elements, setting) };
    if (ts.isObjectLiteralExpression(node)) return this.record(node, setting);
    if (isAccess(node)) return this.member(node, setting);
    if (ts.isNumericLiteral(node)) return { kind: "plain", value: Number(node.text) };
    const isBoolean = node.kind === Kind.TrueKeyword || node.kind === Kind.FalseKeyword;
    return isBoolean ? { kind: "plain", value: node.kind === Kind.TrueKeyword } : undefined;
  }

  /** A condition in a helper may come out otherwise at each call, so only one outside them has a fixed pick. */
  private pointOf(condition: ts.Node): unknown {
    const isShared = ts.findAncestor(condition, ts.isFunctionLike) === this.source.script.body.parent;
    return isShared ? condition : {};
  }

  private binary(node: ts.BinaryExpression, setting: Setting): Known | undefined {
    const operator = node.operatorToken.kind;
    const terms = termsOf(node);
    if (terms) {
      const values = terms.map((term) => this.read(term, setting));
      // Until it meets a text, `+` may add numbers.
      const first = values.findIndex(({ kind }) => kind === "text");
      if (first < 0 || (first > 1 && values.slice(0, first).some(({ kind }) => kind !== "unknown"))) return;
      return { kind: "text", parts: values.flatMap((value, at) => partsOf(value, terms[at]!)) };
    }
    const isLikeness = this.options.enough !== undefined && !this.hasEnough;
    if (operator === Kind.AmpersandAmpersandToken && isLikeness) return this.read(node.right, setting);
    if (operator !== Kind.QuestionQuestionToken && operator !== Kind.BarBarToken) return undefined;
    const left = this.read(node.left, setting);
    if (left.kind === "plain" && left.value === undefined) return this.read(node.right, setting);
    if (wholeText(left) || hasWords(left) || left.kind === "list") return left;
    return isLikeness && this.characters === 0 && this.choose(node, [true, false])
      ? this.read(node.right, setting)
      : undefined;
  }

  private record(node: ts.ObjectLiteralExpression, setting: Setting): Known | undefined {
    // An accessor may change the other fields whenever it is read.
    if (node.properties.some(ts.isAccessor)) return undefined;
    const fields = new Map<string, Lazy>();
    let closed = true;
    for (const member of node.properties) {
      const spread = ts.isSpreadAssignment(member) ? this.read(member.expression, setting) : undefined;
      const key = member.name && "text" in member.name ? member.name.text : undefined;
      if (spread ? spread.kind !== "record" || !spread.closed : key === undefined) {
        // It may replace any field before it.
        fields.clear();
        closed = false;
      }
      if (spread?.kind === "record") for (const field of spread.fields) fields.set(...field);
      if (key === undefined) continue;
      const isShorthand = ts.isShorthandPropertyAssignment(member);
      const value = ts.isPropertyAssignment(member) ? member.initializer : isShorthand && member.name;
      fields.set(key, () => (value ? this.read(value, setting) : unknown(member.name!)));
    }
    return { kind: "record", fields, closed };
  }

  private member(node: ts.AccessExpression, setting: Setting): Known | undefined {
    const object = this.read(node.expression, setting);
    if (object.kind !== "record" && object.kind !== "list") return undefined;
    const key = ts.isPropertyAccessExpression(node)
      ? node.name.text
      : (literalKey(node.argumentExpression) ?? wholeText(this.read(node.argumentExpression, setting)));
    if (key !== undefined) return partAt(object, key);
    if (object.kind === "list") return this.anyItem({}, object);
    return object.closed ? this.choose({}, [...object.fields.values()])?.() : undefined;
  }

  private anyItem(point: unknown, list: Known): Known | undefined {
    return list.kind === "list" && list.items.every(isSingle)
      ? this.choose(point, list.items)?.()
      : undefined;
  }

  private name(node: ts.Identifier, setting: Setting): Known | undefined {
    if (node.text === "undefined") return { kind: "plain", value: undefined };
    const { script, reassigned } = this.source;
    const declaration = declarationOf(script, node);
    if (declaration?.getSourceFile() !== script.file) return undefined;
    const isConst = ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const;
    if (!reassigned && !isConst) return undefined;
    const writes = reassigned?.get(declaration);
    if (writes) return this.mayGuess() ? this.asSet(node, declaration, writes, setting) : undefined;

    const value = this.declared(declaration, setting);
    // A parameter's argument says more than its name, and a variable's name more than how it was computed.
    if (value?.kind === "unknown") return ts.isParameter(declaration) ? value : undefined;
    if (value?.kind !== "list" && value?.kind !== "record") return value;
    if (isUnchanged(this.source, declaration)) return value;
    if (!this.mayGuess()) return undefined;
    return value.kind === "list"
      ? { kind: "list", items: [...value.items, { ...unknown(node), spread: true }] }
      : value;
  }

  private mayGuess(): boolean {
    return !this.hasEnough && (this.options.guesses = (this.options.guesses ?? 0) - 1) >= 0;
  }

  /** A variable as it was first set, or as a plain assignment sets it. */
  private asSet(name: ts.Node, declaration: ts.Declaration, writes: Set<ts.Node>, setting: Setting) {
    const assignments = [...writes].flatMap(({ parent }) => (ts.isBinaryExpression(parent) ? parent : []));
    const plain = assignments.filter(({ operatorToken }) => operatorToken.kind === Kind.EqualsToken);
    const ways = [
      () => this.declared(declaration, setting),
      ...plain.map(
        ({ right }) =>
          () =>
            this.read(right, setting),
      ),
    ];
    const value = this.choose(declaration, ways)?.();
    const grows = plain.length < assignments.length;
    return value?.kind === "text" && grows ? textOf(...value.parts, unknown(name)) : value;
  }

  /** What a declaration is given. */
  private declared(declaration: ts.Node, setting: Setting): Known | undefined {
    if (ts.isParameter(declaration)) return this.argument(declaration, setting);
    if (ts.isBindingElement(declaration)) {
      const pattern = declaration.parent;
      const whole = declaration.dotDotDotToken ? undefined : this.declared(pattern.parent, setting);
      const name = declaration.propertyName ?? declaration.name;
      const key = ts.isArrayBindingPattern(pattern)
        ? String(pattern.elements.indexOf(declaration))
        : "text" in name && name.text;
      const part = whole && key ? partAt(whole, key) : undefined;
      return declaration.initializer && part?.kind === "plain" ? undefined : part;
    }
    if (!ts.isVariableDeclaration(declaration)) return undefined;
    const loop = declaration.parent.parent;
    if (ts.isForOfStatement(loop)) return this.anyItem(loop, this.read(loop.expression, setting));
    return declaration.initializer && this.read(declaration.initializer, setting);
  }

  private argument(parameter: ts.ParameterDeclaration, setting: Setting): Known | undefined {
    const given = setting.entered?.get(parameter.parent) ?? this.callOf(parameter, setting);
    if (!given) return undefined;
    const at = parameter.parent.parameters.indexOf(parameter);
    if (!given.slice(0, at).every(isSingle)) return undefined;
    if (parameter.dotDotDotToken) return { kind: "list", items: given.slice(at) };
    const item = given[at];
    if (item && !isSingle(item)) return undefined;
    const value = item?.() ?? { kind: "plain", value: undefined };
    const isMissing = value.kind === "plain" && value.value === undefined;
    return isMissing && parameter.initializer ? this.read(parameter.initializer, setting) : value;
  }

  /** The arguments of the one call that made this copy of a function. */
  private callOf(parameter: ts.ParameterDeclaration, { frame }: Setting): Item[] | undefined {
    const callee = frame?.frameOf(parameter.parent);
    const { parameters } = parameter.parent;
    if (callee?.node !== parameter.parent || callee.isShared || parameters[0]!.name.getText() === "this")
      return;
    const { op, written, caller } = callee.origin!.site;
    const outer = { frame: caller };
    if (written) {
      this.lastArgument = written[parameters.indexOf(parameter)] ?? this.lastArgument;
      return this.items(written, outer);
    }
    // A function that was bound on its way to `map` gets other arguments first.
    const call = ts.isCallExpression(op.node) ? op.node : undefined;
    const isDirect = call?.arguments[0] && functionNamed(this.source, call.arguments[0]) === parameter.parent;
    const method = isDirect ? call.expression : undefined;
    if (!method || !ts.isPropertyAccessExpression(method) || !EACH.has(method.name.text)) return undefined;
    const element = () => this.anyItem(op, this.read(method.expression, outer)) ?? unknown(parameter.name);
    return [element, { ...unknown(parameter.name), spread: true }];
  }
}
