import { t } from "@vscode/l10n";
import ts from "typescript";
import { groupBy } from "../../../extension/base/groupBy";
import { type Diagnostic, type Fix, hasEffect } from "../../../extension/protocol/script";
import { worldOpOf } from "../facade/members";
import { has } from "../graphs/masks";
import type { TypedScript } from "../program";
import { editsWorkspace } from "../rules/personas";
import { publishes } from "../rules/phases";
import type { SiteCall } from "../sites";
import { isInAsyncCode, literalText, outermost } from "../syntax";
import type { Relations } from "./order/relations";
import { type Birth, repeatsAround, type Repeat, type Timeline } from "./order/timeline";

type Finding = [code: number, at: ts.Node, message: string, fix?: Fix];

/** Mistakes that only show once calls are followed. */
export function flowWarnings(script: TypedScript, timeline: Timeline, relations: Relations): Diagnostic[] {
  const findings = [
    ...idlePhases(script, timeline),
    ...concurrentPhases(timeline),
    ...queuedFanOuts(timeline, relations),
    ...repeatedNames(timeline),
    ...unawaitedSteps(script, timeline, relations),
    ...overlappingEditors(script, timeline, relations),
  ];
  // A helper is visited once for each call.
  const distinct = groupBy(findings, ([code, at]) => `${code} ${at.pos}`);
  return [...distinct.values()]
    .map(([first]) => first!)
    .sort(([, a], [, b]) => a.pos - b.pos)
    .map(([code, at, message, fix]) => ({
      ...script.rangeOf(at),
      code,
      severity: "warning",
      message,
      ...(fix && { fix }),
    }));
}

function* idlePhases({ checker }: TypedScript, { marks, issues }: Timeline): Iterable<Finding> {
  const busy = new Set(issues.map(({ scope }) => scope.phase));
  const idle = marks.filter(({ scope }) => !busy.has(scope.phase));
  const publishing = new Set(idle.filter(({ op }) => publishes(checker, op.call)).map(({ op }) => op.name));
  for (const { op, scope } of marks) {
    if (op.holeId || busy.has(scope.phase) || publishing.has(op.name)) continue;
    yield [
      9101,
      op.call,
      t(
        "The phase {0} asks, runs, reads and publishes nothing, so a run will show it as empty. A phase lasts to the end of its block: move this line above its work, or remove it.",
        JSON.stringify(op.name),
      ),
    ];
  }
}

function* concurrentPhases({ marks }: Timeline): Iterable<Finding> {
  for (const { op, scope } of marks) {
    if (op.holeId || !repeatsAround(scope).some((repeat) => repeat.op?.style === "callback")) continue;
    yield [
      9102,
      op.call,
      t(
        "The phase {0} begins inside a callback that runs for every element at once, so the run's progress will jump back and forth. Begin one phase before the fan-out.",
        JSON.stringify(op.name),
      ),
    ];
  }
}

function* queuedFanOuts(timeline: Timeline, relations: Relations): Iterable<Finding> {
  for (const [index, { op }] of timeline.issues.entries()) {
    const [actor, ...others] = timeline.actorsOf(op);
    if (!actor || others.length > 0) continue;
    // A subagent made in any other loop may be one of a pool, so it is not surely shared.
    const [hiredIn, overlaps] = [repeatsAround(actor.scope), relations.overlapsOf(index)];
    if (!hiredIn.every((repeat) => relations.repeatsOf(index).includes(repeat))) continue;
    if (overlaps.every((repeat) => hiredIn.includes(repeat))) continue;
    yield [
      9103,
      op.site.name,
      t(
        "These asks start together but all go to one subagent, which answers one at a time and keeps each in its context. To run them side by side, make one for each item: agent(`name-${item}`).ask(…).",
      ),
    ];
  }
}

function* overlappingEditors(
  { checker }: TypedScript,
  timeline: Timeline,
  relations: Relations,
): Iterable<Finding> {
  const editors = new Set(
    [...timeline.actors.values()].filter(({ op }) => editsWorkspace(checker, op.site.call.arguments[1])),
  );
  const asks = timeline.issues
    .map(({ op, before }, index) => ({
      index,
      before,
      actors: timeline.actorsOf(op).filter((actor) => editors.has(actor)),
    }))
    .filter(({ actors }) => actors.length > 0);
  const overlapping = new Set<Birth>();
  for (const { index, before, actors } of asks) {
    for (const actor of actors) {
      const hiredIn = repeatsAround(actor.scope);
      if (relations.overlapsOf(index).some((repeat) => hiredIn.includes(repeat))) overlapping.add(actor);
    }
    const inFlight = before.started & ~before.settled;
    const others = inFlight
      ? asks.filter((other) => has(inFlight, other.index)).flatMap((other) => other.actors)
      : [];
    if (others.some((other) => !actors.includes(other)))
      for (const actor of [...actors, ...others]) overlapping.add(actor);
  }
  for (const { op } of overlapping) {
    yield [
      9112,
      op.site.name,
      t(
        "This subagent may edit the workspace while another does, so each could see or test the other's half-made edits. If it edits, give it a worktree of its own: { worktree: worktree(name) }. If it only looks, say so: { readOnly: true }.",
      ),
    ];
  }
}

function* repeatedNames({ actors }: Timeline): Iterable<Finding> {
  const named = [...actors.values()].filter(
    ({ op, name }) => name.whole && name.text && !isMemoised(op.site.call),
  );
  // A called workflow has names of its own.
  const keyOf = ({ op, name }: Birth) => `${/^(workflow#\d+\/)*/.exec(op.site.id)![0]} ${name.text}`;
  for (const births of groupBy(named, keyOf).values()) {
    for (const [at, { op, scope, before, name, index }] of births.entries()) {
      const { call } = op.site;
      const loops = repeatsAround(scope).filter((repeat) => repeat !== scope.table);
      // A literal directly in a fan-out is an error already.
      const isInside = ({ op }: Repeat) =>
        op?.collection && op.node.pos <= call.pos && call.end <= op.node.end;
      if (literalText(call.arguments[0]) && loops.some(isInside)) continue;
      const recurs = loops.some(({ roundEnd }) => !roundEnd || has(roundEnd.hired, index));
      if (!recurs && !(at > 0 && has(before.hired, births[at - 1]!.index))) continue;
      yield [
        9104,
        name.at!,
        t(
          "This may make a second subagent named {0}, which would fail the run. Make the subagent once, outside the loop or function, or put a counter in its name.",
          JSON.stringify(name.text),
        ),
      ];
    }
  }
}

/** As in `helper ??= agent("helper")`, or under `if (!helper)` and `if (!hired.has(name))`. */
function isMemoised(call: ts.CallExpression): boolean {
  const { parent } = outermost(call);
  const operator =
    ts.isBinaryExpression(parent) && parent.right === outermost(call) && parent.operatorToken.getText();
  if (operator && operator !== "=") return ["??", "||", "??=", "||="].includes(operator);
  const store = ts.isCallExpression(parent) ? parent.expression : operator && parent.left;
  const test = ts.findAncestor(call, (node) => (ts.isFunctionLike(node) ? "quit" : ts.isIfStatement(node)));
  const words = (node: ts.Node): string[] => node.getText().split(/[^\p{ID_Continue}$]+/u);
  return !!store && !!test && words((test as ts.IfStatement).expression).includes(words(store)[0]!);
}

function* unawaitedSteps(script: TypedScript, timeline: Timeline, relations: Relations): Iterable<Finding> {
  const awaited = relations.awaitedFrom(
    timeline.strands.filter((strand) => !strand.parent || strand.signals),
  );
  for (const { op, scope } of timeline.issues) {
    const problem = awaited.has(op.promise) ? undefined : unawaitedWords(op.site);
    if (!problem) continue;
    const advice = scope.strand.awaits.has(op.promise)
      ? t(
          "Await the call of the async function around it; in place of forEach, use await Promise.all(items.map(…)).",
        )
      : t("Await it, here or later.");
    const { call, name } = op.site;
    const { line, column } = script.rangeOf(call);
    const edit = { range: { line, column, endLine: line, endColumn: column }, text: "await " };
    const isPlain = ts.isExpressionStatement(call.parent) && isInAsyncCode(call);
    yield [
      9105,
      name,
      t("{0} {1}", problem, advice),
      isPlain ? { title: t("Await it"), edits: [edit] } : undefined,
    ];
  }
}

function unawaitedWords({ kind, member, call }: SiteCall): string | undefined {
  if (kind === "ask") return t("Nothing waits for this ask, so the run can end before it is answered.");
  // `void` says that it is meant to run in the background, as a server does.
  if (ts.isVoidExpression(ts.findAncestor(call.parent, (node) => !isChainLink(node))!)) return undefined;
  if (kind === "sleep" || kind === "question")
    return t("Nothing waits for this, so the script goes straight on.");
  const op = worldOpOf(member);
  return op && hasEffect(op)
    ? t("Nothing waits for this, so later steps do not see its work, and the run's end can cut it off.")
    : undefined;
}

const isChainLink = (node: ts.Node) =>
  ts.isPropertyAccessExpression(node) || ts.isCallExpression(node) || ts.isParenthesizedExpression(node);
