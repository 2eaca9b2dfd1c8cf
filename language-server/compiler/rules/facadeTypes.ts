import ts from "typescript";
import { HANDLES, isMember, isOneOf } from "../facade/members";
import { facadeName, libraryName, unionMembers } from "../symbols";

// A generic type can expand without end.
const MAX_DEPTH = 8;

/** Finds facade functions inside types. Answers are the owner's name, such as `Agent` or `files`. */
export class FacadeTypes {
  private readonly held = new Map<ts.Type, string | undefined>();

  constructor(private readonly checker: ts.TypeChecker) {}

  /** Breadth first, so that a cycle cannot leave a wrong answer in the cache. */
  heldBy(root: ts.Type): string | undefined {
    if (this.held.has(root)) return this.held.get(root);
    const depths = new Map([[root, 0]]);
    for (const [type, depth] of depths) {
      const owner = this.held.has(type) ? this.held.get(type) : this.ownerOf(type);
      if (owner) {
        this.held.set(root, owner);
        return owner;
      }
      if (this.held.has(type) || depth === MAX_DEPTH) continue;
      for (const part of this.partsOf(type)) if (!depths.has(part)) depths.set(part, depth + 1);
    }
    for (const [type, depth] of depths) if (depth < MAX_DEPTH) this.held.set(type, undefined);
    return undefined;
  }

  /** What `source` holds that, seen as `target`, could be called without being recognised. */
  lostBetween(source: ts.Type, target: ts.Type, depth = 0): string | undefined {
    const held = source === target || depth > MAX_DEPTH ? undefined : this.heldBy(source);
    if (!held || target.flags & (ts.TypeFlags.Void | ts.TypeFlags.Instantiable)) return undefined;
    const next = (from: ts.Type, to: ts.Type | undefined) => to && this.lostBetween(from, to, depth + 1);
    if (source.isUnion()) {
      // A cast may pick some members, and says that the value is none of the others.
      const present = unionMembers(source.getNonNullableType());
      const picked = present.filter((member) => this.checker.isTypeAssignableTo(member, target));
      return first(picked.length > 0 ? picked : present, (member) => next(member, target));
    }
    if (target.isUnion()) {
      const fitting = target.types.filter((member) => this.checker.isTypeAssignableTo(source, member));
      // In a cast to a narrower type, none fits.
      const candidates = fitting.length > 0 ? fitting : unionMembers(target.getNonNullableType());
      const losses = candidates.map((member) => next(source, member));
      return losses.includes(undefined) ? undefined : losses[0];
    }
    // Its one field that can hold a facade value has that value's own type.
    if (facadeName(target.getSymbol()) === "AgentPersona") return undefined;
    if (this.ownerOf(source)) return this.ownerOf(target) === this.ownerOf(source) ? undefined : held;
    return this.partsOf(target).length === 0 ? held : this.lostInParts(source, target, next);
  }

  /** Dropping a whole property is safe: nothing can be called through what is not there. */
  private lostInParts(
    source: ts.Type,
    target: ts.Type,
    next: (from: ts.Type, to: ts.Type | undefined) => string | undefined,
  ): string | undefined {
    const { checker } = this;
    if (this.isContainer(source)) {
      const [from, to] = [this.partsOf(source), this.partsOf(target)];
      const isSameShape = (source as ts.TypeReference).target === (target as ts.TypeReference).target;
      if (!isSameShape && this.heldBy(target)) return undefined;
      if (!this.isContainer(target)) return first(from, (part) => next(part, target.getNumberIndexType()));
      return first(from, (part, index) => next(part, to[from.length === to.length ? index : 0]));
    }
    const result = target.getCallSignatures()[0]?.getReturnType();
    const indexed = source.getStringIndexType();
    return (
      first(source.getCallSignatures(), (signature) => next(signature.getReturnType(), result)) ??
      (indexed && next(indexed, target.getStringIndexType())) ??
      first(source.getProperties(), (property) => {
        const match = target.getProperty(property.name);
        const to = match ? checker.getTypeOfSymbol(match) : target.getStringIndexType();
        return next(checker.getTypeOfSymbol(property), to);
      })
    );
  }

  ownerOf(type: ts.Type): string | undefined {
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection)) || this.isContainer(type))
      return undefined;
    return type.getProperties().map(facadeName).find(isMember)?.split(".")[0];
  }

  /** An array, map, promise, channel or the like, which holds only its type arguments. */
  private isContainer(type: ts.Type): boolean {
    if (!(type.flags & ts.TypeFlags.Object)) return false;
    if (!((type as ts.ObjectType).objectFlags & (ts.ObjectFlags.Reference | ts.ObjectFlags.Interface)))
      return false;
    if (this.checker.isTupleType(type)) return true;
    const name = libraryName(type.getSymbol()) ?? facadeName(type.getSymbol());
    return name !== undefined && !isOneOf(HANDLES, name);
  }

  private partsOf(type: ts.Type): readonly ts.Type[] {
    const { checker } = this;
    if (type.isUnionOrIntersection()) return type.types;
    if (type.flags & ts.TypeFlags.TypeParameter) return unionMembers(type.getConstraint() ?? type);
    if (!(type.flags & ts.TypeFlags.Object)) return [];
    if (this.isContainer(type)) {
      const isGeneric = (type as ts.ObjectType).objectFlags & ts.ObjectFlags.Reference;
      return isGeneric ? checker.getTypeArguments(type as ts.TypeReference) : [];
    }
    return [
      ...type.getProperties().map((property) => checker.getTypeOfSymbol(property)),
      ...checker.getIndexInfosOfType(type).map((index) => index.type),
      ...type.getCallSignatures().map((signature) => signature.getReturnType()),
    ];
  }
}

function first<T>(items: readonly T[], find: (item: T, index: number) => string | undefined) {
  for (const [index, item] of items.entries()) {
    const found = find(item, index);
    if (found) return found;
  }
  return undefined;
}
