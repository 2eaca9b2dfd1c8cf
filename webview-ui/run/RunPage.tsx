import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { StepId } from "../../extension/protocol/events";
import { formatDuration } from "../../extension/wording/words";
import { classes, Empty } from "../components/controls";
import { HostProblem } from "../components/HostProblem";
import { type Tab, Tabs } from "../components/Tabs";
import { useWide } from "../components/useSize";
import { Dashboard } from "../dashboards/Dashboard";
import type { Tile } from "../graph/diagram";
import { GraphPane } from "../graph/GraphPane";
import { indexOf } from "../graph/ScriptIndex";
import { useKept, useMessage } from "../host";
import { Asks } from "./Asks";
import { hasEnded, latestArtifacts, netChanges } from "../../extension/protocol/state/selectors";
import { netCommandChanges } from "../../extension/protocol/state/commandChanges";
import { pathsOf } from "../../extension/protocol/state/runState";
import { Changes } from "./Changes";
import { Result } from "./Result";
import { RunHeader } from "./RunHeader";
import { RunNotices } from "./RunNotices";
import { Stream } from "./Stream";
import { useRun } from "./useRun";
import { Worktrees } from "./Worktrees";

type Page = Tab<string> & { draw: () => ComponentChildren };

function Scroll({ label, look, children }: { label: string; look?: string; children: ComponentChildren }) {
  return (
    <div key={label} class={classes("scroll", look)} role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}

export function RunPage() {
  const run = useRun();
  const { state } = run;
  const wide = useWide();
  const [chosenTab, setTab] = useKept<string | undefined>("tab", undefined);
  const [openAsk, setOpenAsk] = useKept<StepId | undefined>("ask", undefined);
  const [tile, setTile] = useState<Tile>();
  const index = useMemo(
    () => state.origin && indexOf(state.origin.script, state.origin.script.source),
    [state.origin],
  );
  const [edits, duringCommands] = useMemo(
    () => [netChanges(state), netCommandChanges(state)] as const,
    [state.seq],
  );
  const changed = pathsOf([...edits, ...duringCommands]).length;

  const open = (nodeId: StepId | undefined) => {
    setOpenAsk(nodeId);
    setTab("asks");
  };
  useMessage("selectNode", ({ nodeId }) => {
    setTile(undefined);
    open(nodeId);
  });
  const [wanted, setWanted] = useState<{ artifactId: string }>();
  useMessage("selectDashboard", (dashboard) => {
    setWanted(dashboard);
    setTab("dashboards");
  });
  const chooseTab = (id: string) => {
    setWanted(undefined);
    setTab(id);
  };
  const selectTile = (tile: Tile | undefined) => {
    const asks = tile ? state.stepIds.filter((nodeId) => run.isAt(tile, nodeId)) : [];
    setTile(asks.length > 0 ? tile : undefined);
    if (asks.length > 0) open(asks.length === 1 ? asks[0] : undefined);
  };

  const graph = index && (
    <GraphPane index={index} overlay={{ counts: run.steps?.counts(state) }} onSelect={selectTile} />
  );
  const dashboards = latestArtifacts(state).filter(({ spec }) => spec);
  const { reports, logs } = state;
  const hasDocuments = state.artifacts.some(({ spec }) => !spec);
  const hasResult =
    state.status === "completed" || (hasEnded(state) && state.artifacts.length + reports.length > 0);
  const worktrees = Object.keys(state.worktrees).length;
  const outcome = (label: string): Page => ({
    id: "result",
    label,
    draw: () => (
      <Scroll label={t("Result")} look="reading">
        <Result run={run} />
      </Scroll>
    ),
  });
  const offered: (Page | false | undefined)[] = [
    hasResult && outcome(t("Result")),
    {
      id: "asks",
      label: t("Asks"),
      draw: () => (
        <Asks run={run} tile={tile} onClearTile={() => setTile(undefined)} open={openAsk} onOpen={open} />
      ),
    },
    graph && { id: "graph", label: t("Graph"), draw: () => null },
    !hasResult && hasDocuments && outcome(t("Artifacts")),
    dashboards.length > 0 && {
      id: "dashboards",
      label: t("Dashboards"),
      draw: () => (
        <Scroll label={t("Dashboards")} look="dashboards">
          {dashboards.map((each) => (
            <Dashboard
              key={each.artifactId}
              artifact={each}
              items={run.itemsOf(each.artifactId)}
              reveal={wanted?.artifactId === each.artifactId ? wanted : undefined}
            />
          ))}
        </Scroll>
      ),
    },
    reports.length > 0 && {
      id: "reports",
      label: t("Reports"),
      count: reports.length,
      draw: () => (
        <Stream
          key="reports"
          label={t("Reports")}
          length={reports.length}
          entryAt={(at) => ({ value: reports[at]!.item })}
        />
      ),
    },
    (changed > 0 || state.undos.length > 0) && {
      id: "changes",
      label: t("Changes"),
      count: changed || undefined,
      draw: () => <Changes state={state} edits={edits} duringCommands={duringCommands} />,
    },
    worktrees > 0 && {
      id: "worktrees",
      label: t("Worktrees"),
      count: worktrees,
      draw: () => <Worktrees state={state} />,
    },
    logs.length > 0 && {
      id: "log",
      label: t("Log"),
      count: logs.length,
      draw: () => (
        <Stream
          key="log"
          label={t("Log")}
          length={logs.length}
          entryAt={(at) => ({ value: logs[at]!.message, note: formatDuration(run.clock(logs[at]!.at)) })}
        />
      ),
    },
  ];
  const pages = offered.filter((page) => !!page);
  const pageWith = (id: string | undefined) => pages.find((page) => page.id === id);
  const page = pageWith(chosenTab) ?? pageWith(hasResult ? "result" : wide ? "asks" : "graph") ?? pages[0]!;
  const showsGraph = page.id === "graph" || (wide && page.id === "asks");
  return (
    <main class="page run">
      <HostProblem />
      {state.origin ? (
        <>
          <RunHeader run={run} />
          <RunNotices
            index={index}
            state={state}
            onShowWorktrees={page.id === "worktrees" ? undefined : () => setTab("worktrees")}
          />
          <Tabs label={t("Run")} tabs={pages} active={page.id} onChange={chooseTab}>
            <div class="columns">
              {showsGraph && graph}
              {page.draw()}
            </div>
          </Tabs>
        </>
      ) : (
        <Empty>{t("Opening the run…")}</Empty>
      )}
    </main>
  );
}
