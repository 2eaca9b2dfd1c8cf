// Makes one script of a caller and the workflows that it calls: one table of sites, one manifest, one piece of code.
import type ts from "typescript";
import type {
  RunnableScript,
  ScriptManifest,
  Site,
  SiteId,
  SourceRange,
  SubmitProfile,
} from "../../../extension/protocol/script";
import { HOST } from "../facade/members";
import { lower } from "../lowering";
import { describeSite } from "../manifest";
import type { RuleContext } from "../rules/context";
import type { CalledUnit, Unit } from "../unit";

type Code = Pick<RunnableScript, "code" | "sourceLines" | "calledLines">;

/** At any depth. */
const calledBy = ({ called = [] }: Unit): CalledUnit[] => called.flatMap((unit) => [unit, ...calledBy(unit)]);

/** For the analysis. All that is inside a called workflow has the position of the caller's own call. */
export function wholeContext(unit: Unit, own: RuleContext): RuleContext {
  const calls = new Map<ts.Node, ts.Node>();
  for (const first of unit.called ?? [])
    for (const { context } of [first, ...calledBy(first)]) calls.set(context.file, first.at);
  if (calls.size === 0) return own;
  const tables = [own, ...calledBy(unit).map(({ context }) => context)].map(({ table }) => table);
  return {
    ...own,
    rangeOf: (node) => own.rangeOf(calls.get(node.getSourceFile()) ?? node),
    table: {
      ...own.table,
      calls: tables.flatMap(({ calls }) => calls),
      sites: tables.flatMap(({ sites }) => sites),
      phases: tables.flatMap(({ phases }) => phases),
    },
  };
}

/** Its own check has the warnings of a called workflow, with positions that mean something. */
export function isInCalled({ called = [], context }: Unit, { line, column }: SourceRange): boolean {
  return called
    .map(({ at }) => context!.rangeOf(at))
    .some((call) => call.line === line && call.column === column);
}

export function wholeManifest(unit: Unit): ScriptManifest {
  const called = calledBy(unit);
  if (called.length === 0) return unit.manifest;
  const all = [unit, ...called].map(({ manifest }) => manifest);
  const theirs = called.flatMap(({ manifest }) =>
    manifest.artifacts.map(({ primary, ...artifact }) => artifact),
  );
  const artifacts = [...unit.manifest.artifacts, ...theirs];
  return {
    ...unit.manifest,
    schemas: Object.fromEntries(all.flatMap(({ schemas }) => Object.entries(schemas))),
    computedSchemas: all.flatMap(({ computedSchemas = [] }) => computedSchemas),
    commands: all.flatMap(({ commands }) => commands),
    artifacts: artifacts.filter(({ id }, at) => artifacts.findIndex((first) => first.id === id) === at),
    phases: [...new Set(all.flatMap(({ phases }) => phases))],
    models: [...new Set(all.flatMap(({ models }) => models))],
    workflows: [...new Set(called.map(({ name }) => name))],
    ...(all.some(({ makesBranches }) => makesBranches) && { makesBranches: true }),
    ...(all.some(({ readsBudget }) => readsBudget) && { readsBudget: true }),
  };
}

export function wholeSites(unit: Unit, submitOf: (actor: SiteId) => SubmitProfile): Site[] {
  const context = unit.context!;
  const called = (unit.called ?? []).flatMap((callee) =>
    wholeSites(callee, submitOf).map((site) => ({
      ...site,
      ...context.rangeOf(callee.at),
      within: site.within ?? { workflow: callee.name, line: site.line },
    })),
  );
  return [...context.table.sites.map((site) => describeSite(context, site, submitOf)), ...called];
}

/** Each script is a function of its own, so that none sees another's variables. */
export function wholeCode(unit: Unit): Code {
  const context = unit.context!;
  const whole: Code = { code: "", sourceLines: [] };
  function add(code: string, sourceLines: number[]): void {
    whole.code += code;
    whole.sourceLines = whole.sourceLines.concat(sourceLines);
  }
  // JavaScript counts these two as line ends, and JSON leaves them as they are.
  const addLine = (code: string) =>
    add(`${code.replace(/[\u2028\u2029]/g, (end) => `\\u${end.charCodeAt(0).toString(16)}`)}\n`, [1]);

  for (const callee of unit.called ?? []) {
    const { id, name, manifest, at } = callee;
    const { code, sourceLines, calledLines } = wholeCode(callee);
    addLine(
      `${HOST}.link(${JSON.stringify({ id, name, header: manifest.header })}, async function (${HOST}) {`,
    );
    const [first, { line }] = [whole.sourceLines.length, context.rangeOf(at)];
    whole.calledLines ??= {};
    for (const [index, own] of sourceLines.entries())
      whole.calledLines[first + index] = calledLines?.[index] ?? `${name}:${own}`;
    add(
      code,
      sourceLines.map(() => line),
    );
    addLine("});");
  }
  const { code, sourceLines } = lower(context, context.table);
  if (whole.code === "" && !unit.prologue) return { code, sourceLines };
  addLine(`${unit.prologue ?? ""} return (async function () {`);
  add(code, sourceLines);
  addLine("})();");
  return whole;
}
