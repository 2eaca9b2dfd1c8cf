// Why a rehearsal failed, and why it left parts of the script out.
import { t } from "@vscode/l10n";
import { groupBy } from "../../base/groupBy";
import type { ErrorData } from "../../protocol/errors";
import { siteOf } from "../../protocol/events";
import type { Influence, Unreached } from "../../protocol/forecast";
import type { CausalGraph, GraphStep, Region } from "../../protocol/graphs";
import { asItWillRun, type SourceRange } from "../../protocol/script";
import { suppliedResult } from "../../protocol/world";
import { stepTitle } from "../../wording/runs";
import { oneLine } from "../../wording/text";
import { commandLine } from "../../wording/words";
import type { Pass } from "./pass";

type Given = Pass["standIns"]["given"][number];

const LINE_END = /\r\n?|\n/;
const WORDS = /[\p{ID_Start}_$][\p{ID_Continue}$]*/gu;
/** What `JSON.parse("")` throws. */
const PARSED_NOTHING = /end of JSON input/;

const siteWithId = ({ state }: Pass, id: string) =>
  state.origin!.script.sites.find((site) => site.id === id)!;

function influenceOf(pass: Pass, { nodeId, input }: Given): Influence {
  const kind = input.kind !== "world" ? "sample" : suppliedResult(input.call) ? "supplied" : "skipped";
  const label = oneLine(stepTitle(pass.state.steps[nodeId]!, pass.state), 80);
  return { kind, label, line: siteWithId(pass, siteOf(nodeId)).line };
}

/** Tells whether a piece of code has the call at a place on its own line, or names the variable that holds its result. */
function isUsedBy(lines: string[], code = "", codeLine?: number) {
  const words = new Set(code.match(WORDS));
  return ({ line, column }: SourceRange): boolean => {
    const target = /(?:const|let|var)?([^=]*)=/.exec(
      lines[line - 1]?.slice(0, column).trimStart() ?? "",
    )?.[1];
    return line === codeLine || (target?.match(WORDS)?.some((name) => words.has(name)) ?? false);
  };
}

/** The made-up result that the failing line names, or else the last that the script was given. */
export function causeOfError(pass: Pass, { line, message, code }: ErrorData): Influence | undefined {
  const { given } = pass.standIns;
  // The other codes are for a broken rule or a limit, and the cap's message has its own advice.
  if (code !== "DriverError") return undefined;
  const suspects = PARSED_NOTHING.test(message) ? given.filter(({ input }) => input.kind === "world") : given;
  const { sites, source } = pass.state.origin!.script;
  const lines = source.split(LINE_END);
  const named = new Set(
    line === undefined ? [] : sites.filter(isUsedBy(lines, lines[line - 1], line)).map(({ id }) => id),
  );
  const culprit = suspects.findLast(({ nodeId }) => named.has(siteOf(nodeId)));
  // A real read that fails on its own is the script's fault, and would be in a real run too.
  const isFailedRead = sites.some(
    (site) => site.line === line && (pass.state.sites[site.id]?.failed ?? 0) > 0,
  );
  const blamed = culprit ?? (isFailedRead ? undefined : suspects.at(-1));
  return blamed && influenceOf(pass, blamed);
}

/** The phases that a pass never entered, and the asks and commands that it missed elsewhere. */
export function unreachedIn(pass: Pass, failing: Pass[]): Unreached[] {
  const { state } = pass;
  const { phases, sites, commands, graphs } = state.origin!.script;
  const graph = graphs?.causal;
  const drawn = groupBy(graph?.steps ?? [], ({ siteId }) => siteId);
  const phaseName = ({ phase }: GraphStep) => graph?.phases.find(({ id }) => id === phase)?.name;
  const reasonFor = reasons(pass, graph);

  const missedPhases = phases.filter((name) => !state.phases.includes(name));
  const whole = missedPhases.map((label): Unreached => {
    const steps = graph?.steps.filter((step) => phaseName(step) === label) ?? [];
    const needsFailure = failing.some((other) => other.state.phases.includes(label));
    return { kind: "phase", label, ...(needsFailure ? { why: "needsFailure" } : reasonFor(steps)) };
  });
  const parts = sites.flatMap(({ id, kind, line }): Unreached[] => {
    const command = commands.find(({ siteId }) => siteId === id);
    const steps = drawn.get(id) ?? [];
    const isInMissedPhase =
      steps.length > 0 && steps.every((step) => missedPhases.includes(phaseName(step) ?? ""));
    if (state.sites[id] || isInMissedPhase || (kind !== "ask" && !command)) return [];
    const lane = graph?.lanes.find(
      (each) => each.id === steps[0]?.lane && each.id !== "unknown" && !each.anonymous,
    );
    const name = lane ? (lane.partial ? `${lane.label.trimEnd()}…` : lane.label) : t("a subagent");
    const [call] = command ? asItWillRun(command) : [];
    const needsFailure = failing.some((other) => other.state.sites[id]);
    return [
      {
        kind: command ? "command" : "ask",
        label: call ? commandLine(call.program, call.args, call) : name,
        line,
        ...(needsFailure ? { why: "needsFailure" } : reasonFor(steps)),
      },
    ];
  });
  return [...whole, ...parts];
}

function reasons(pass: Pass, graph: CausalGraph | undefined) {
  const { state, standIns, settlement } = pass;
  const lines = state.origin!.script.source.split(LINE_END);
  const stepsById = new Map(graph?.steps.map((step) => [step.id, step]));
  const regions = new Map(graph?.regions.map((region) => [region.id, region]));
  const incoming = groupBy(graph?.edges ?? [], ({ to }) => to);
  const lastGiven = new Map(standIns.given.map((given, at) => [siteOf(given.nodeId), { given, at }]));
  const ran = (step: GraphStep | undefined) => step !== undefined && step.siteId in state.sites;
  const around = (id: string | undefined): Region[] => {
    const region = regions.get(id ?? "");
    return region ? [region, ...around(region.parent)] : [];
  };
  const entered = new Set(graph?.steps.filter(ran).flatMap((step) => around(step.region)));
  /** These let some step run, so they may be an earlier check that was passed. */
  const letThrough = new Set(
    graph?.edges
      .filter(({ kind, to }) => kind === "control" && ran(stepsById.get(to)))
      .map(({ from }) => from),
  );

  /** The steps that did run, and whose results decide whether these do. The latest comes first. */
  function deciders(missed: GraphStep[]): GraphStep[] {
    const seen = new Set(missed);
    for (const step of seen) {
      for (const { from, kind } of ran(step) ? [] : (incoming.get(step.id) ?? [])) {
        // A loop over an empty list has no condition, only the list.
        const decides = kind === "control" || (kind === "data" && step.repeat !== undefined);
        const source = stepsById.get(from);
        if (source && (decides || (kind !== "carry" && !ran(source)))) seen.add(source);
      }
    }
    const rank = ({ siteId }: GraphStep) => lastGiven.get(siteId)?.at ?? -1;
    return [...seen].filter(ran).sort((a, b) => rank(b) - rank(a) || b.range.line - a.range.line);
  }

  function influenceOfStep({ siteId, label, texts, range }: GraphStep): Influence {
    const given = lastGiven.get(siteId)?.given;
    if (given) return influenceOf(pass, given);
    const site = siteWithId(pass, siteId);
    const kind = site.kind === "world-read" && site.inWorktree ? "worktree" : "read";
    return { kind, label: oneLine([label, texts?.[0] ?? ""].join(" "), 80), line: range.line };
  }

  return (all: GraphStep[]): Pick<Unreached, "why" | "dependsOn"> => {
    const missed = all.filter((step) => !ran(step));
    const gate = around(missed[0]?.region).findLast(
      (region) => !entered.has(region) && region.label && region.range,
    );
    const candidates = deciders(missed);
    const isInGate = isUsedBy(lines, gate?.label, gate?.range!.line);
    const decider =
      candidates.find(({ range }) => isInGate(range)) ??
      candidates.find(({ id }) => !gate || !letThrough.has(id));
    if (settlement.status !== "completed") {
      // Code above the line that failed may be a helper that was yet to be called.
      const isEarlier = missed.some(({ range }) => range.line < (settlement.error?.line ?? 0));
      if (!isEarlier || !decider || !lastGiven.has(decider.siteId)) return { why: "ended" };
    }
    const condition = gate && ({ kind: "condition", label: gate.label!, line: gate.range!.line } as const);
    return { why: "condition", dependsOn: decider ? influenceOfStep(decider) : condition };
  };
}
