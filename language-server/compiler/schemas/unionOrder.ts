import ts from "typescript";
import { unionMembers } from "../symbols";

/**
 * TypeScript orders a union by when it first met each member, so an unrelated edit could reorder an enum
 * and change what the model is shown. This restores the order of the declarations that spell it out.
 */
export function inWrittenOrder(
  checker: ts.TypeChecker,
  members: readonly ts.Type[],
  declarations: (ts.Node | undefined)[],
): ts.Type[] {
  const ranks = new Map<ts.Type, number>();
  const seen = new Set<ts.Node>();
  function visit(node: ts.Node | undefined): void {
    if (!node || seen.has(node) || ts.isTypeLiteralNode(node)) return;
    seen.add(node);
    if (ts.isTypeReferenceNode(node)) {
      visit(checker.getSymbolAtLocation(node.typeName)?.declarations?.find(ts.isTypeAliasDeclaration));
    }
    if (!ts.isUnionTypeNode(node)) return ts.forEachChild(node, visit);
    for (const option of node.types) {
      visit(option);
      for (const type of unionMembers(checker.getTypeFromTypeNode(option))) {
        if (!ranks.has(type)) ranks.set(type, ranks.size);
      }
    }
  }
  const isPlainBoolean = members.every(({ flags }) => flags & ts.TypeFlags.BooleanLiteral);
  if (!isPlainBoolean) declarations.forEach(visit);
  return members.toSorted((a, b) => (ranks.get(a) ?? ranks.size) - (ranks.get(b) ?? ranks.size));
}
