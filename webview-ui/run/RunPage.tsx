import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { StepId } from "../../extension/protocol/events";
import type { RunState } from "../../extension/protocol/state/runState";
import { formatDuration } from "../../extension/wording/words";
import { Empty, Section } from "../components/controls";
import { HostProblem } from "../components/HostProblem";
import { type Tab, Tabs } from "../components/Tabs";
import { useWide } from "../components/useSize";
import { Value } from "../components/Value";
import { Dashboard } from "../dashboards/Dashboard";
import type { Tile } from "../graph/diagram";
import { GraphPane } from "../graph/GraphPane";
import { indexOf } from "../graph/ScriptIndex";
import { useKept, useMessage } from "../host";
import { Artifacts } from "./Artifacts";
import { Asks } from "./Asks";
import { latestArtifacts, netChanges } from "../../extension/protocol/state/selectors";
import { netCommandChanges } from "../../extension/protocol/state/commandChanges";
import { pathsOf } from "../../extension/protocol/state/runState";
import { Changes } from "./Changes";
import { isWorkflowReport, Report } from "./Report";
import { RunHeader } from "./RunHeader";
import { RunNotices } from "./RunNotices";
import { Stream } from "./Stream";
import { useRun } from "./useRun";
import { Worktrees } from "./Worktrees";

type Page = Tab<string> & { draw: () => ComponentChildren };

function Scroll({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div class="scroll" role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}

function Returned({ state: { value } }: { state: RunState }) {
  if (isWorkflowReport(value)) return <Report report={value} />;
  return (
    <Section title={t("Returned")}>
      {value === undefined ? (
        <p class="muted">{t("The script returned nothing.")}</p>
      ) : (
        <Value value={value} />
      )}
    </Section>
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
  const selectTile = (tile: Tile | undefined) => {
    const asks = tile ? state.stepIds.filter((nodeId) => run.isAt(tile, nodeId)) : [];
    setTile(asks.length > 0 ? tile : undefined);
    if (asks.length > 0) open(asks.length === 1 ? asks[0] : undefined);
  };

  const graph = index && (
    <GraphPane index={index} overlay={{ counts: run.steps?.counts(state) }} onSelect={selectTile} />
  );
  const documents = state.artifacts.filter(({ spec }) => !spec);
  const dashboards = latestArtifacts(state).filter(({ spec }) => spec);
  const completed = state.status === "completed";
  const { reports, logs } = state;
  const worktrees = Object.keys(state.worktrees).length;
  const offered: (Page | false | undefined)[] = [
    !wide && graph && { id: "graph", label: t("Graph"), draw: () => graph },
    {
      id: "asks",
      label: t("Asks"),
      draw: () => (
        <Asks run={run} tile={tile} onClearTile={() => setTile(undefined)} open={openAsk} onOpen={open} />
      ),
    },
    (completed || documents.length > 0) && {
      id: "result",
      label: completed ? t("Result") : t("Artifacts"),
      draw: () => (
        <Scroll label={t("Result")}>
          <Artifacts documents={documents} />
          {completed && <Returned state={state} />}
        </Scroll>
      ),
    },
    dashboards.length > 0 && {
      id: "dashboards",
      label: t("Dashboards"),
      draw: () => (
        <Scroll label={t("Dashboards")}>
          {dashboards.map((each) => (
            <Dashboard key={each.artifactId} artifact={each} items={run.itemsOf(each.artifactId)} />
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
  const page = pageWith(chosenTab) ?? (completed ? pageWith("result")! : pages[0]!);
  return (
    <main class="page run">
      <HostProblem />
      {state.origin ? (
        <>
          <RunHeader run={run} />
          <RunNotices
            state={state}
            onShowWorktrees={page.id === "worktrees" ? undefined : () => setTab("worktrees")}
          />
          <div class="columns">
            {wide && graph}
            <Tabs label={t("Run")} tabs={pages} active={page.id} onChange={setTab}>
              {page.draw()}
            </Tabs>
          </div>
        </>
      ) : (
        <Empty>{t("Opening the run…")}</Empty>
      )}
    </main>
  );
}
