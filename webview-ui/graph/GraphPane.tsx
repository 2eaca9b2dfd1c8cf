import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { formatGraph } from "../../extension/wording/graphFormats";
import { Button, Empty, IconButton, Notice } from "../components/controls";
import { type Tab, Tabs } from "../components/Tabs";
import { send, useKept, useMessage } from "../host";
import { Canvas } from "./Canvas";
import type { Tile } from "./diagram";
import type { Overlay } from "./progress";
import type { ScriptIndex } from "./ScriptIndex";
import { withLinksOf } from "./simplify";
import { StepDetail } from "./StepDetail";
import { shownView, type ViewName } from "./views";

type TabId = ViewName | "plan" | "script";

const VIEW_TABS: Tab<TabId>[] = [
  { id: "causal", label: t("Causal"), hint: t("What each step depends on") },
  { id: "control", label: t("Control"), hint: t("The order of the script: branches, loops and forks") },
  { id: "handoff", label: t("Handoff"), hint: t("Who hands what to whom") },
];

interface GraphPaneProps {
  index: ScriptIndex;
  overlay?: Overlay;
  /** The contents of tabs before and after the graphs. */
  plan?: ComponentChildren;
  script?: ComponentChildren;
  onSelect?: (tile: Tile | undefined) => void;
}

/** The step that starts nearest before the cursor on its line, or whose instructions the cursor is in. */
function tileAt(tiles: Tile[], index: ScriptIndex, line: number, column: number): Tile | undefined {
  const candidates = tiles.flatMap((tile) =>
    tile.sites.flatMap((id) => {
      const site = index.sites.get(id);
      if (!site) return [];
      const extraLines =
        site.kind === "ask" && site.instructions.includes("\n") ? site.instructions.split("\n").length : 0;
      const slack = site.kind === "ask" ? 1 : 0;
      return line >= site.line && line <= site.endLine + Math.max(extraLines, slack) ? [{ tile, site }] : [];
    }),
  );
  candidates.sort((a, b) => b.site.line - a.site.line || b.site.column - a.site.column);
  const onLine = candidates.filter(({ site }) => site.line === line);
  return (onLine.find(({ site }) => site.column <= column) ?? onLine.at(-1) ?? candidates[0])?.tile;
}

export function GraphPane({ index, overlay = {}, plan, script, onSelect }: GraphPaneProps) {
  const [lastTab, setTab] = useKept<TabId>("graphTab", "plan");
  const tab = lastTab === "plan" && !plan ? "causal" : lastTab;
  const [folds, setFolds] = useKept<Record<string, boolean>>("folds", {});
  const [everything, setEverything] = useKept("everything", false);
  const [chosen, setChosen] = useState<Tile>();
  const view = tab === "plan" || tab === "script" ? "causal" : tab;
  const shown = useMemo(
    () => shownView(index, view, { everything, folds }),
    [index, view, everything, folds],
  );
  const { unfolded, folded } = shown;
  // The selection is kept by site, so that it survives a change of view or an edit.
  const standingFor = (tiles: Tile[]) =>
    chosen &&
    (tiles.find(({ id }) => id === chosen.id) ?? tiles.find(({ sites }) => sites.includes(chosen.sites[0]!)));
  const selected = standingFor(unfolded.tiles);
  const highlighted = standingFor(shown.diagram.tiles)?.id;
  const diagram = useMemo(() => withLinksOf(shown.diagram, highlighted), [shown, highlighted]);

  const select = (tile: Tile | undefined) => {
    setChosen(tile);
    onSelect?.(tile);
  };
  const choose = (tile: Tile) => {
    if (tile.id === selected?.id) return select(undefined);
    // Revealing the source narrows the panel, which must not swap the graph for the plan.
    setTab(view);
    select(tile.sites.length > 0 ? tile : undefined);
    if (tile.range && !onSelect) send({ type: "reveal", range: tile.range });
  };
  useMessage("cursor", ({ line, column }) => {
    const tile = tileAt(unfolded.tiles, index, line, column);
    if (!tile || tile.id !== selected?.id) select(tile);
  });

  const phases = unfolded.groups.filter(({ kind }) => kind !== "loop").map(({ id }) => id);
  const anyFolded = folded.length > 0;
  const tools = (
    <>
      {(everything || shown.isSimplified) && (
        <Button
          look="link"
          onClick={() => {
            setEverything(!everything);
            setFolds({});
          }}
        >
          {everything ? t("Simplify") : t("Show everything")}
        </Button>
      )}
      {phases.length > 0 && (
        <IconButton
          icon={anyFolded ? "expand-all" : "collapse-all"}
          label={anyFolded ? t("Unfold all phases") : t("Fold all phases")}
          onClick={() => setFolds(Object.fromEntries(phases.map((id) => [id, !anyFolded])))}
        />
      )}
      <IconButton
        icon="copy"
        label={t("Copy as Mermaid")}
        onClick={() => send({ type: "copy", text: formatGraph(index.graphs, view, "mermaid") })}
      />
    </>
  );
  const tabs = [...VIEW_TABS];
  if (plan) tabs.unshift({ id: "plan", label: t("Plan") });
  if (script) tabs.push({ id: "script", label: t("Script") });
  return (
    <section
      class="graph-pane"
      aria-label={t("Graphs")}
      onKeyDown={({ key }) => key === "Escape" && select(undefined)}
    >
      <Tabs label={t("Graphs")} tabs={tabs} active={tab} onChange={setTab}>
        {tab !== view ? (
          { plan, script }[tab as "plan" | "script"]
        ) : diagram.tiles.length === 0 ? (
          <Empty>{t("This script asks no subagent and reads nothing, so there is nothing to draw.")}</Empty>
        ) : (
          <>
            {index.graphs.coarse && (
              <Notice kind="info">
                {t("The script is too intricate to follow exactly, so arrows may be missing or approximate.")}
              </Notice>
            )}
            <Canvas
              key={view}
              diagram={diagram}
              overlay={overlay}
              tools={tools}
              selected={highlighted}
              onChoose={choose}
              onFold={(id) => setFolds({ ...folds, [id]: !folded.includes(id) })}
            />
            {selected && (
              <StepDetail
                tile={selected}
                diagram={unfolded}
                index={index}
                onClose={() => select(undefined)}
              />
            )}
          </>
        )}
      </Tabs>
    </section>
  );
}
