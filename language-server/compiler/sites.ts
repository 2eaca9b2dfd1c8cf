import ts from "typescript";
import type { Site, SiteId } from "../../extension/protocol/script";
import { isMember, isOneOf, JOINS, MEMBERS, VALUES } from "./facade/members";
import type { FacadeMember, FacadeValue, JoinMember } from "./facade/members";
import type { Intrinsic } from "./intrinsics";
import type { TypedScript } from "./program";
import { facadeName, libraryName, symbolRead } from "./symbols";
import { forEachPart, isAssignment, isInlineFunction, literalText, outermost, unwrap } from "./syntax";

/** A direct call of a facade function, or a join. */
export interface FacadeCall {
  call: ts.CallExpression;
  member: FacadeMember | JoinMember;
  /** The called name, whose position is the site's. */
  name: ts.Identifier;
  /** What stands before the dot. */
  receiver?: ts.Expression;
  /** Both are absent for `phase`, `log`, `model`, `channel` and `future`, which are not sites. */
  id?: SiteId;
  kind?: Site["kind"];
}

export type SiteCall = FacadeCall & { id: SiteId; kind: Site["kind"] };

type DirectCall = Omit<FacadeCall, "member">;

/** Every list is in the source order of the called names. */
export interface SiteTable {
  calls: FacadeCall[];
  byCall: Map<ts.Node, FacadeCall>;
  /** The calls that have an id, joins included. */
  sites: SiteCall[];
  /** The markers with a literal name, trimmed. */
  phases: { call: ts.CallExpression; name: string }[];
  /** Uses of `args`, `run`, `files` and the like, other than to call a facade function on them. */
  values: Map<ts.Node, FacadeValue>;
  /** By the identifier that names each. */
  intrinsics: Map<ts.Node, Intrinsic>;
  /** Facade functions named without being called directly. */
  escapes: { node: ts.Node; member: FacadeMember }[];
  /** These two are noted on the way, to save the rules walks of their own. */
  statements: ts.ExpressionStatement[];
  objectsAndAssignments: ts.Expression[];
}

// Only names spelt like one of these cost a symbol lookup.
const SPELLINGS = new Set(
  [...Object.keys(MEMBERS), ...JOINS, ...VALUES].map((name) => name.slice(name.indexOf(".") + 1)),
);

/** FNV-1a over code points. An id made from the name stays put when other holes come and go. */
function holeId(name: string): SiteId {
  let hash = 0x811c9dc5;
  for (const character of name.trim()) hash = Math.imul(hash ^ character.codePointAt(0)!, 0x01000193);
  return `hole#${(hash >>> 0).toString(16).padStart(8, "0")}`;
}

/** The inline function that fills a hole. */
export function holeBody(call: ts.CallExpression): ts.ArrowFunction | ts.FunctionExpression | undefined {
  const last = call.arguments.length > 1 ? unwrap(call.arguments.at(-1)!) : undefined;
  return last && isInlineFunction(last) ? last : undefined;
}

export const emptyTable = (): SiteTable => ({
  calls: [],
  byCall: new Map(),
  sites: [],
  phases: [],
  values: new Map(),
  intrinsics: new Map(),
  escapes: [],
  statements: [],
  objectsAndAssignments: [],
});

/** `ownPrefix` goes before each id, for a script that another calls. */
export function collectSites({ body, checker }: TypedScript, ownPrefix = ""): SiteTable {
  const table = emptyTable();
  const counts = new Map<string, number>();
  const holeOfBody = new Map<ts.Node, SiteId>();
  const memberOf = new Map<ts.Symbol | undefined, string | undefined>();
  let prefix = ownPrefix;

  function nextId(kind: Site["kind"] | "workflow", call: ts.CallExpression): SiteId {
    if (kind === "hole") return ownPrefix + holeId(literalText(call.arguments[0]) ?? call.getText());
    const counter = prefix + kind;
    counts.set(counter, (counts.get(counter) ?? 0) + 1);
    return `${counter}#${counts.get(counter)}`;
  }

  function add({ call, name: callee, receiver }: DirectCall, member: FacadeCall["member"]): void {
    if (member === "workflow")
      return void table.intrinsics.set(callee, { name: member, id: nextId(member, call) });
    const found: FacadeCall = { call, name: callee, receiver, member };
    table.calls.push(found);
    table.byCall.set(call, found);
    if (receiver) table.values.delete(unwrap(receiver));
    const kind = isMember(member) ? MEMBERS[member] : "join";
    if (kind) table.sites.push(Object.assign(found, { kind, id: nextId(kind, call) }));
    const name = literalText(call.arguments[0]);
    if (member === "phase" && name !== undefined) table.phases.push({ call, name: name.trim() });
    const fill = member === "hole" && holeBody(call);
    if (fill) holeOfBody.set(fill, found.id!);
  }

  function classify(node: ts.Identifier | ts.StringLiteralLike): void {
    const symbol = symbolRead(checker, node);
    if (!memberOf.has(symbol)) memberOf.set(symbol, facadeName(symbol) ?? libraryName(symbol));
    const member = memberOf.get(symbol);
    if (!member) return;
    const direct = ts.isIdentifier(node) ? directCall(node) : undefined;
    if (isOneOf(VALUES, member)) table.values.set(node, member);
    else if (isOneOf(JOINS, member) && direct) add(direct, member);
    else if (isMember(member)) {
      // Neither `globalThis.agent()` nor a union with a look-alike type is surely the facade's function.
      const isSure = member.includes(".") ? !symbol?.declarations?.some(isInScript) : !direct?.receiver;
      if (direct && isSure) add(direct, member);
      else table.escapes.push({ node, member });
    }
  }

  function visit(node: ts.Node): void {
    if (ts.isIdentifier(node) || ts.isStringLiteralLike(node)) {
      if (SPELLINGS.has(node.text)) classify(node);
    } else if (!ts.isTypeNode(node) || ts.isExpressionWithTypeArguments(node)) {
      if (ts.isExpressionStatement(node)) table.statements.push(node);
      else if (ts.isObjectLiteralExpression(node) || isAssignment(node))
        table.objectsAndAssignments.push(node);
      const outer = prefix;
      if (holeOfBody.size > 0 && holeOfBody.has(node)) prefix = `${holeOfBody.get(node)}/`;
      forEachPart(node, visit);
      prefix = outer;
    }
  }

  visit(body);
  return table;
}

function isInScript(declaration: ts.Declaration): boolean {
  return !declaration.getSourceFile().isDeclarationFile;
}

export function directCall(name: ts.Identifier): DirectCall | undefined {
  const access =
    ts.isPropertyAccessExpression(name.parent) && name.parent.name === name ? name.parent : undefined;
  const callee = outermost(access ?? name);
  const call = callee.parent;
  if (!ts.isCallExpression(call) || call.expression !== callee) return undefined;
  return { call, name, receiver: access?.expression };
}
