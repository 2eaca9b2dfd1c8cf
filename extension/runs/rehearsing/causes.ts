// Why a rehearsal failed, and why it left parts of the script out.
import { t } from "@vscode/l10n";
import { groupBy } from "../../base/groupBy";
import type { ErrorData } from "../../protocol/errors";
import { siteOf } from "../../protocol/events";
import type { Influence, Unreached } from "../../protocol/forecast";
import type { CausalGraph, GraphStep } from "../../protocol/graphs";
import type { Site } from "../../protocol/script";
import { suppliedResult } from "../../protocol/world";
import { stepTitle } from "../../wording/runs";
import { oneLine } from "../../wording/text";
import { commandLine } from "../../wording/words";
import type { Pass } from "./pass";

type Given = Pass["standIns"]["given"][number];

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

/** The made-up result that the failing line names, or else the last that the script was given. */
export function causeOfError(pass: Pass, { line, message, code }: ErrorData): Influence | undefined {
  const { given } = pass.standIns;
  // The other codes are for a broken rule or a limit, and the cap's message has its own advice.
  if (code !== "DriverError") return undefined;
  const suspects = PARSED_NOTHING.test(message) ? given.filter(({ input }) => input.kind === "world") : given;
  const lines = pass.state.origin!.script.source.split(/\r\n?|\n/);
  const failing = new Set(line === undefined ? [] : lines[line - 1]?.match(WORDS));
  const isNamed = (site: Site) => {
    const target = /(?:const|let|var)?([^=]*)=/.exec(
      lines[site.line - 1]!.slice(0, site.column).trimStart(),
    )?.[1];
    return site.line === line || (target?.match(WORDS)?.some((name) => failing.has(name)) ?? false);
  };
  const named = new Set(pass.state.origin!.script.sites.filter(isNamed).map(({ id }) => id));
  const culprit = suspects.findLast(({ nodeId }) => named.has(siteOf(nodeId)));
  // A real read that fails on its own is the script's fault, and would be in a real run too.
  const isFailedRead = pass.state.origin!.script.sites.some(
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
    const name = lane ? lane.label + (lane.partial ? "…" : "") : t("a subagent");
    const needsFailure = failing.some((other) => other.state.sites[id]);
    return [
      {
        kind: command ? "command" : "ask",
        label: command ? commandLine(command.program, command.args, command) : name,
        line,
        ...(needsFailure ? { why: "needsFailure" } : reasonFor(steps)),
      },
    ];
  });
  return [...whole, ...parts];
}

function reasons(pass: Pass, graph: CausalGraph | undefined) {
  const { state, standIns, settlement } = pass;
  const stepsById = new Map(graph?.steps.map((step) => [step.id, step]));
  const incoming = groupBy(graph?.edges ?? [], ({ to }) => to);
  const lastGiven = new Map(standIns.given.map((given, at) => [siteOf(given.nodeId), { given, at }]));
  const endLine = settlement.status === "completed" ? Infinity : (settlement.error?.line ?? 0);

  /** The steps that did run, and whose results decide whether these do. */
  function deciders(missed: GraphStep[]): GraphStep[] {
    const seen = new Set(missed);
    for (const step of seen) {
      if (state.sites[step.siteId] && !missed.includes(step)) continue;
      for (const { from, kind } of incoming.get(step.id) ?? []) {
        // A loop over an empty list has no condition, only the list.
        const decides = kind === "control" || (kind === "data" && step.repeat !== undefined);
        const source = stepsById.get(from);
        if (source && (decides || (kind !== "carry" && !state.sites[source.siteId]))) seen.add(source);
      }
    }
    return [...seen].filter((step) => state.sites[step.siteId] && !missed.includes(step));
  }

  return (missed: GraphStep[]): Pick<Unreached, "why" | "dependsOn"> => {
    if (endLine !== Infinity && missed.every(({ range }) => range.line >= endLine)) return { why: "ended" };
    const rank = ({ siteId }: GraphStep) => lastGiven.get(siteId)?.at ?? -1;
    const [latest] = deciders(missed).sort((a, b) => rank(b) - rank(a) || b.range.line - a.range.line);
    if (!latest) return { why: endLine === Infinity ? "condition" : "ended" };
    const given = lastGiven.get(latest.siteId)?.given;
    const isOnWorktree = graph?.lanes.some(({ id, isWorktree }) => id === latest.lane && isWorktree);
    const other: Influence = {
      kind: isOnWorktree ? "sample" : "read",
      label: latest.label,
      line: latest.range.line,
    };
    return { why: "condition", dependsOn: given ? influenceOf(pass, given) : other };
  };
}
