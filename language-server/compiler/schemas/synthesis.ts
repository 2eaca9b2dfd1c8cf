import { t } from "@vscode/l10n";
import ts from "typescript";
import type { Json } from "../../../extension/base/json";
import type { JsonSchema } from "../../../extension/base/schema";
import { unionMembers } from "../symbols";
import { documented, type IgnoreTag } from "./docComment";
import { refusalOf, type Refusal } from "./refusals";
import { inWrittenOrder } from "./unionOrder";

const MAX_UNION = 100;
const MAX_DEPTH = 64;
const MAX_PARTS = 20_000;

/** A place in the type, with the member that declares it. */
interface Place {
  path: string;
  member?: ts.Node;
  depth: number;
}

export interface SchemaProblem extends Refusal {
  path: string;
  member?: ts.Node;
}

export type SchemaOutcome =
  { schema: JsonSchema; problem?: never } | { schema?: never; problem: SchemaProblem };

interface Options {
  /** The type of a value in hand, where `[]` is `never[]` and a type parameter stands for real data. */
  ofValue?: boolean;
  /** The type as written, which gives the order of a union. */
  written?: ts.Node;
  ignoreTag?: (member: ts.Node, ...found: Parameters<IgnoreTag>) => void;
}

export function synthesise(checker: ts.TypeChecker, type: ts.Type, options: Options = {}): SchemaOutcome {
  const synthesis = new Synthesis(checker, options);
  const schema = synthesis.emit(type, { path: "", member: options.written, depth: 0 });
  if (synthesis.problem) return { problem: synthesis.problem };
  return {
    schema: synthesis.defs.size > 0 ? { ...schema, $defs: Object.fromEntries(synthesis.defs) } : schema,
  };
}

class Synthesis {
  problem?: SchemaProblem;
  readonly defs = new Map<string, JsonSchema>();
  private readonly open = new Set<ts.Type>();
  private readonly recursiveNames = new Map<ts.Type, string>();
  private parts = 0;

  constructor(
    private readonly checker: ts.TypeChecker,
    private readonly options: Options,
  ) {}

  emit(type: ts.Type, place: Place): JsonSchema {
    if (this.problem) return {};
    if (this.open.has(type) || this.recursiveNames.has(type)) return this.reference(type);
    if (place.depth > MAX_DEPTH || ++this.parts > MAX_PARTS) {
      const reason = t("over {0} levels deep or {1} members large", MAX_DEPTH, MAX_PARTS);
      return this.refuse({ path: "", depth: 0 }, { reason, advice: t("Ask for something simpler.") });
    }
    const refusal = refusalOf(this.checker, type);
    if (refusal) return this.refuse(place, refusal);
    // In a tree, `Tree[]` recurs too, but the definition belongs to `Tree`.
    if (type.aliasSymbol || !this.checker.isArrayType(type)) this.open.add(type);
    const schema = this.shapeOf(type, place);
    this.open.delete(type);
    const name = this.recursiveNames.get(type);
    if (name) this.defs.set(name, schema);
    return name ? this.reference(type) : schema;
  }

  private shapeOf(type: ts.Type, place: Place): JsonSchema {
    const { checker } = this;
    if (type.flags & ts.TypeFlags.Unknown) return {};
    if (type.flags & ts.TypeFlags.Null) return { type: "null" };
    if (type.isUnion()) return this.union(type.types, place, type);
    const literal = this.literalOf(type);
    if (literal !== undefined) return { const: literal };
    if (type.flags & ts.TypeFlags.TemplateLiteral)
      return { type: "string", pattern: patternOf(type as ts.TemplateLiteralType) };
    if (type.flags & ts.TypeFlags.StringLike) return { type: "string" };
    if (type.flags & ts.TypeFlags.NumberLike) return { type: "number" };
    if (type.flags & ts.TypeFlags.NonPrimitive) return { type: "object" };
    if (type.flags & ts.TypeFlags.Instantiable) {
      const reason = t("the type parameter {0}, which is gone at run time", checker.typeToString(type));
      const advice = t(
        "Write the ask where the type is known, and pass the helper a callback: () => subagent.ask<Plan>(…).",
      );
      return this.options.ofValue ? {} : this.refuse(place, { reason, advice });
    }
    // A brand, as in `string & { kind: "id" }`, has no form at run time. Any other part decides for the whole.
    const decisive = type.isIntersection() && type.types.find((part) => !this.isPlainObject(part));
    if (decisive) return this.emit(decisive, place);
    if (checker.isTupleType(type)) return this.tuple(type as ts.TupleTypeReference, place);
    if (!checker.isArrayLikeType(type)) return this.object(type, place);
    const item = type.getNumberIndexType()!;
    if (this.options.ofValue && item.flags & ts.TypeFlags.Never) return { type: "array" };
    return { type: "array", items: this.emit(item, inside(place, "[]")) };
  }

  private optional(type: ts.Type, place: Place): JsonSchema {
    const members = present(type);
    return members.length === unionMembers(type).length ? this.emit(type, place) : this.union(members, place);
  }

  private union(types: readonly ts.Type[], place: Place, whole?: ts.Type): JsonSchema {
    if (types.length === 1) return this.emit(types[0]!, place);
    if (types.length > MAX_UNION) {
      const reason = t("a union of {0} types, over the limit of {1}", types.length, MAX_UNION);
      return this.refuse(place, { reason, advice: t("Use a string, with @pattern.") });
    }
    const members = inWrittenOrder(this.checker, types, [
      place.member,
      whole?.aliasSymbol?.declarations?.[0],
    ]);
    const literals = members.map((member) => this.literalOf(member)).filter((value) => value !== undefined);
    const isBoolean = literals.includes(true) && literals.includes(false);
    if (literals.length === members.length && !(isBoolean && literals.length === 2))
      return { enum: literals };
    const listed = literals.filter((value) => value !== null && !(isBoolean && typeof value === "boolean"));
    const options: JsonSchema[] = [
      ...(listed.length > 1 ? [{ enum: listed }] : listed.map((value) => ({ const: value }))),
      ...members
        .filter((member) => this.literalOf(member) === undefined)
        .map((member) => this.emit(member, place)),
      ...(isBoolean ? [{ type: "boolean" as const }] : []),
      ...(literals.includes(null) ? [{ type: "null" as const }] : []),
    ];
    return options.length === 1 ? options[0]! : { anyOf: options };
  }

  private tuple(type: ts.TupleTypeReference, place: Place): JsonSchema {
    const { elementFlags, fixedLength, minLength } = type.target;
    const elements = this.checker
      .getTypeArguments(type)
      .slice(0, elementFlags.length)
      .map((element, index) => {
        const isOptional = elementFlags[index]! & ts.ElementFlags.Optional;
        const at = inside(place, `[${index}]`);
        return isOptional ? this.optional(element, at) : this.emit(element, at);
      });
    const rest = elements.slice(fixedLength);
    return {
      type: "array",
      ...(fixedLength > 0 && { prefixItems: elements.slice(0, fixedLength) }),
      items: rest.length > 1 ? { anyOf: rest } : (rest[0] ?? false),
      ...(minLength > 0 && { minItems: minLength }),
    };
  }

  private object(type: ts.Type, place: Place): JsonSchema {
    const { checker } = this;
    const properties: [string, JsonSchema][] = [];
    const required: string[] = [];
    for (const property of type.getProperties()) {
      const member = property.declarations?.[0];
      const at = { ...inside(place, `.${property.name}`), member };
      if (String(property.escapedName).startsWith("__@")) {
        return this.refuse(place, {
          reason: t("an object with a symbol for a key"),
          advice: t("Keep only data in it."),
        });
      }
      const declared = checker.getTypeOfSymbol(property);
      const isOptional = property.flags & ts.SymbolFlags.Optional;
      if (isOptional && present(declared).length === 0) continue;
      if (!isOptional) required.push(property.name);
      const schema = isOptional ? this.optional(declared, at) : this.emit(declared, at);
      const { ignoreTag, ofValue } = this.options;
      const described =
        member && !ofValue ? documented(schema, member, (...found) => ignoreTag?.(member, ...found)) : schema;
      properties.push([property.name, described]);
    }
    const indexed = checker.getIndexInfosOfType(type)[0]?.type;
    const takesOthers = indexed && present(indexed).length > 0;
    return {
      type: "object",
      ...((!indexed || properties.length > 0) && { properties: Object.fromEntries(properties) }),
      ...(required.length > 0 && { required }),
      // Stricter than TypeScript: a key that was not asked for nearly always shows a misunderstanding.
      additionalProperties: takesOthers ? this.optional(indexed, inside(place, "[key]")) : false,
    };
  }

  private isPlainObject(type: ts.Type): boolean {
    return (
      !!(type.flags & ts.TypeFlags.Object) &&
      !this.checker.isArrayLikeType(type) &&
      !refusalOf(this.checker, type)
    );
  }

  private literalOf(type: ts.Type): Json | undefined {
    if (type.isStringLiteral() || type.isNumberLiteral()) return type.value;
    if (type.flags & ts.TypeFlags.BooleanLiteral)
      return this.checker.isTypeAssignableTo(type, this.checker.getTrueType());
    return type.flags & ts.TypeFlags.Null ? null : undefined;
  }

  private reference(type: ts.Type): JsonSchema {
    let name = this.recursiveNames.get(type);
    if (!name) {
      const declared = (type.aliasSymbol ?? type.getSymbol())?.name ?? "";
      const stem = /^[A-Za-z]\w*$/.test(declared) ? declared : "Type";
      const taken = new Set(this.recursiveNames.values());
      name = stem;
      for (let count = 2; taken.has(name); count++) name = stem + count;
      this.recursiveNames.set(type, name);
    }
    return { $ref: `#/$defs/${name}` };
  }

  private refuse({ path, member }: Place, refusal: Refusal): JsonSchema {
    this.problem ??= { ...refusal, path: path.replace(/^\./, ""), member };
    return {};
  }
}

function inside(place: Place, step: string): Place {
  return { path: place.path + step, member: place.member, depth: place.depth + 1 };
}

/** What an optional member may be when it is there. */
function present(type: ts.Type): ts.Type[] {
  return unionMembers(type).filter(({ flags }) => !(flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Never)));
}

function patternOf({ texts, types }: ts.TemplateLiteralType): string {
  const gaps = types.map(({ flags }) => (flags & ts.TypeFlags.Number ? "-?\\d+(\\.\\d+)?" : "[\\s\\S]*"));
  return `^${texts.map((text, index) => text.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&") + (gaps[index] ?? "")).join("")}$`;
}
