import ts from "typescript";
import type { Lane } from "../../../extension/protocol/graphs";
import type { WorldOp } from "../../../extension/protocol/script";
import { worldOpOf } from "../facade/members";
import { summarise, type CoreSite, type Name } from "../graphs/core";
import type { TypedScript } from "../program";
import { holeBody, type SiteTable } from "../sites";
import { literalText, outermost } from "../syntax";
import { nameOf } from "./texts/names";

const MAX_EXCERPT = 60;

const QUESTION_LABELS: Record<string, string> = { askModel: "ask for a model", stopRun: "stop the run" };

const WORLD_TYPES: Record<WorldOp, string> = {
  glob: "string[]",
  read: "string",
  grep: "GrepMatch[]",
  "git-changed-files": "string[]",
  "git-changes": "GitChanges",
  "git-diff": "string",
  "git-status": "GitStatus",
  "git-log": "GitCommit[]",
  run: "WorldRunResult",
  "changed-files": "string[]",
  diff: "string",
  merge: "{ merged, conflicts }",
  discard: "void",
};

/** A node's text on one short line. */
export function excerpt(_script: TypedScript, node: ts.Node): string {
  const file = node.getSourceFile();
  const start = node.getStart(file);
  const text = file.text.slice(start, Math.min(node.end, start + 10 * MAX_EXCERPT)).replace(/\s+/g, " ");
  if (text.length <= MAX_EXCERPT) return text;
  return `${[...text].slice(0, MAX_EXCERPT - 1).join("")}…`;
}

/** A type that is written out goes by the names of its fields. */
function typeText(node: ts.TypeNode): string {
  if (ts.isArrayTypeNode(node)) return `${typeText(node.elementType)}[]`;
  if (ts.isTypeLiteralNode(node))
    return `{ ${node.members.map(({ name }) => name?.getText() ?? "…").join(", ")} }`;
  return node.getText().replace(/\s+/g, " ").slice(0, MAX_EXCERPT);
}

/** The sites that are steps: those that a run waits for and records. */
export function stepSites(script: TypedScript, table: SiteTable): CoreSite[] {
  return table.sites.flatMap(({ id, kind, call, member, name }): CoreSite[] => {
    const site = () => {
      const written = call.typeArguments?.[0];
      const awaited = outermost(call).parent;
      const isDiscarded = ts.isExpressionStatement(ts.isAwaitExpression(awaited) ? awaited.parent : awaited);
      return {
        id,
        range: script.rangeOf(name),
        resultType: written ? typeText(written) : "string",
        isDiscarded,
      };
    };
    const first = literalText(call.arguments[0]) ?? "";
    const op = worldOpOf(member);
    if (kind === "ask") return [Object.assign(site(), { kind })];
    if (kind === "question")
      return [{ ...site(), kind: "hole", label: QUESTION_LABELS[member] ?? "ask the user" }];
    if (kind === "sleep") return [{ ...site(), kind: "world-read", label: "sleep", resultType: "void" }];
    if (kind === "hole" && !holeBody(call)) return [{ ...site(), kind, label: first.trim() }];
    if (!op) return [];
    return [
      {
        ...site(),
        kind: "world-read",
        label: op === "run" ? `run ${first}` : op,
        resultType: WORLD_TYPES[op],
      },
    ];
  });
}

function onlyReads({ checker }: TypedScript, persona: ts.Expression): boolean {
  const field = checker.getTypeAtLocation(persona).getProperty("readOnly");
  return (
    !!field &&
    !(field.flags & ts.SymbolFlags.Optional) &&
    checker.getTypeOfSymbol(field) !== checker.getFalseType()
  );
}

export function fixedLane(kind: CoreSite["kind"]): string {
  return { ask: "unknown", "world-read": "workspace", hole: "main" }[kind];
}

/** `names` has, by site, the names of the subagents or worktrees that the walk saw it make. */
export function lanesOf(
  script: TypedScript,
  table: SiteTable,
  used: Set<string>,
  names?: Map<string, Name[]>,
  worktreesOf?: Map<string, string[]>,
): Lane[] {
  const fixed = (id: string) => (used.has(id) ? [{ id, label: id }] : []);
  const actors = table.sites
    .filter((site) => site.kind === "actor" || site.kind === "worktree")
    .map(({ id, call, kind }): Lane => {
      const { text, whole } = summarise(names?.get(id) ?? [nameOf(script, call.arguments[0])]);
      const worktrees = worktreesOf?.get(id) ?? [];
      return {
        id,
        ...(text
          ? { label: text, ...(!whole && { partial: true }) }
          : { label: kind === "actor" ? "subagent" : kind, anonymous: true }),
        ...(kind === "worktree" && { isWorktree: true }),
        ...(worktrees.length > 0 && { worktrees }),
        ...(worktrees.length > 0 && onlyReads(script, call.arguments[1]!) && { readOnly: true }),
      };
    });
  return [...fixed("workspace"), ...fixed("main"), ...actors, ...fixed("unknown")];
}
