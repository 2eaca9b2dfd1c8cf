import { t } from "@vscode/l10n";
import { groupBy } from "../../../extension/base/groupBy";
import { RESULT, type HandoffGraph } from "../../../extension/protocol/graphs";
import { memberKey, membersByStep } from "../../../extension/protocol/panels/counts";
import { oneLine } from "../../../extension/wording/text";
import { gathered, tidy, type Diagram, type Link, type Tile } from "../diagram";
import { withoutTail } from "../cardText";
import type { ScriptIndex } from "../ScriptIndex";

const FEW = 5;

/** An author knows the script's own types by name, but has never had to write these. */
const PLAIN_TYPES = new Map([
  ["string", t("text")],
  ["GrepMatch[]", t("matches")],
  ["GitChanges", t("changes")],
  ["GitStatus", t("status")],
  ["GitCommit[]", t("commits")],
  ["WorldRunResult", t("output")],
  ["{ merged, conflicts }", t("conflicts")],
]);

type Handoff = HandoffGraph["handoffs"][number];

function linkOf({ from, to, kind, types, back }: Handoff): Link {
  const label = types.map((type) => PLAIN_TYPES.get(type) ?? type).join(", ") || undefined;
  if (kind === "edits") return { from, to, style: "order", meaning: t("edits files in"), label: t("edits") };
  if (kind === "decision") return { from, to, style: "control", meaning: t("decides for"), label };
  return back
    ? { from, to, style: "back", meaning: t("hands back"), label }
    : { from, to, style: "data", meaning: t("hands over"), label };
}

/** Each tile comes after those that hand something over to it, and the result comes last. */
function inOrder(tiles: Tile[], handoffs: Handoff[]): Tile[] {
  const givers = groupBy(
    handoffs.filter(({ back }) => !back),
    ({ to }) => to,
  );
  const byId = new Map(tiles.map((tile) => [tile.id, tile]));
  const [seen, order] = [new Set<string>(), [] as Tile[]];
  const visit = (id: string) => {
    if (seen.has(id)) return;
    seen.add(id);
    for (const { from } of givers.get(id) ?? []) visit(from);
    order.push(byId.get(id)!);
  };
  for (const { id, hue } of tiles) if (hue !== undefined) visit(id);
  for (const { id } of tiles) visit(id);
  return order;
}

export function handoff(index: ScriptIndex): Diagram {
  const { participants, handoffs } = index.graphs.handoff;
  const members = membersByStep(index.graphs.handoff);
  const involved = new Set(handoffs.flatMap(({ from, to }) => [from, to]));
  const tiles = participants.flatMap(({ id, lane, label, many, steps }): Tile[] => {
    if (id === RESULT)
      return [{ id, shape: "terminal", icon: "check", title: t("Result"), sites: [], steps: [] }];
    const own = steps.map((step) => index.tileOf(index.steps.get(step)!));
    const worker = index.worker(lane);
    const isSubagent = worker.hue !== undefined || lane === "unknown";
    if (!isSubagent && involved.size > 0 && !involved.has(id)) return [];
    const sharing = members.get(steps[0]!)!;
    const isMember = sharing.length > 1;
    const doings = own.map(({ shape, title, text, family }) =>
      shape === "step" && (family || isSubagent || lane === "main") ? text : title,
    );
    const text = oneLine([...new Set(doings)].join(" · "));
    const prompts = index.steps.get(steps[0]!)!.texts;
    const ownPrompt =
      isMember && prompts?.length === sharing.length ? prompts[sharing.indexOf(id)] : undefined;
    const name = isSubagent ? index.nameOf(index.steps.get(steps[0]!)!) : worker.title;
    return [
      {
        id,
        shape: "step",
        ...worker,
        ...gathered(own),
        title: isMember ? withoutTail(label) : name,
        text: ownPrompt === undefined ? text : index.gistOf(ownPrompt),
        steps: isMember ? steps.map((step) => memberKey(step, sharing.indexOf(id))) : steps,
        range: own[0]!.range,
        stack: many ? own.find((tile) => tile.stack)?.stack : undefined,
        loops: many && !own.some((tile) => tile.stack),
        family: isMember ? { team: name, text, isParallel: own.some((tile) => tile.stack) } : undefined,
      },
    ];
  });
  // Whoever hands work on has a share in the result through that, unless the work comes back to them.
  const handingOn = new Set(
    handoffs
      .filter(({ to, back, kind }) => to !== RESULT && !back && kind !== "decision")
      .map(({ from }) => from),
  );
  for (const { to, back } of handoffs) if (back && tiles.length < FEW) handingOn.delete(to);
  const hasLast = handoffs.some(({ from, to }) => to === RESULT && !handingOn.has(from));
  const isMinor = ({ from, to }: Handoff) => to === RESULT && hasLast && handingOn.has(from);
  const links = handoffs.map((each) => ({ ...linkOf(each), minor: isMinor(each) }));
  return tidy({ groups: [], tiles: inOrder(tiles, handoffs), links });
}
