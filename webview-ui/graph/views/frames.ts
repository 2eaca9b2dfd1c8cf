import { t } from "@vscode/l10n";
import { groupBy } from "../../../extension/base/groupBy";
import type { Phase, Region } from "../../../extension/protocol/graphs";
import { phaseGroupId, type Group, type Tile } from "../diagram";

/** A tile, and where in the script its step is. */
export interface Placed {
  tile: Tile;
  phase?: string;
  region?: string;
}

type Look = Omit<Group, "parent">;

/** A region and those around it, outermost first. */
export function regionsAround(regions: Map<string, Region>, id: string | undefined): Region[] {
  const around = [];
  for (let at = regions.get(id ?? ""); at; at = regions.get(at.parent ?? "")) around.unshift(at);
  return around;
}

function lookOf({ id, kind, label, size }: Region, members: Placed[]): Look {
  if (kind === "workflow")
    return { id, kind, icon: "type-hierarchy-sub", title: t("Workflow {0}", label ?? "") };
  const loop = { id, kind: "loop" as const, icon: "sync" };
  if (kind === "loop") {
    if (label === "recursion") return { ...loop, title: t("Calls itself") };
    return { ...loop, title: label ? t("While {0}", label) : t("Until it is done") };
  }
  const isParallel = members.every(({ tile }) => tile.stack || tile.shape === "terminal");
  if (isParallel && size !== undefined)
    return { ...loop, icon: "layers", title: t("{0} side by side", size) };
  return isParallel
    ? { ...loop, icon: "layers", title: t("For each of {0}, side by side", label ?? "") }
    : { ...loop, title: t("For each of {0}", label ?? "") };
}

/**
 * Puts tiles, which are in the order of the script, into frames. A loop within one phase lies inside that, and any
 * other around its phases. A phase that the script comes back to gets a second frame, so that arrows lead down.
 */
export function framed(
  placed: Placed[],
  regionList: Region[],
  phases: Phase[],
): { groups: Group[]; tiles: Tile[] } {
  const regions = new Map(regionList.map((region) => [region.id, region]));
  const names = new Map(phases.filter(({ id }) => id !== "unphased").map(({ id, name }) => [id, name]));
  const chains = placed.map(({ region }) =>
    regionsAround(regions, region).filter(({ kind }) => kind !== "seq" && kind !== "branch"),
  );
  const inside = groupBy(
    chains.flatMap((chain, at) => chain.map((own) => ({ ...placed[at]!, own }))),
    ({ own }) => own,
  );
  const frames = new Map(
    [...inside].map(([region, members]) => {
      const isInOnePhase = members.every(({ phase }) => phase === members[0]!.phase);
      return [region, { look: lookOf(region, members), isInOnePhase }];
    }),
  );

  const groups: Group[] = [];
  const counts = new Map<string, number>();
  let open: { key: string; id: string }[] = [];
  const tiles = placed.map(({ tile, phase = "" }, at) => {
    const own = chains[at]!.map((region) => frames.get(region)!);
    const looks = own.map(({ look }) => look);
    const outer = own.findLastIndex(({ isInOnePhase }) => !isInOnePhase) + 1;
    if (names.has(phase))
      looks.splice(outer, 0, { id: phaseGroupId(phase), kind: "phase", title: names.get(phase)! });
    const differs = looks.findIndex(({ id }, depth) => open[depth]?.key !== id);
    open = open.slice(0, differs < 0 ? looks.length : differs);
    for (const look of looks.slice(open.length)) {
      const count = (counts.get(look.id) ?? 0) + 1;
      counts.set(look.id, count);
      const again = count > 1 && { id: `${look.id}:${count}`, title: t("{0}, continued", look.title) };
      groups.push({ ...look, ...again, parent: open.at(-1)?.id });
      open.push({ key: look.id, id: groups.at(-1)!.id });
    }
    return { ...tile, parent: open.at(-1)?.id };
  });
  return { groups, tiles };
}
