import { t } from "@vscode/l10n";
import type { Lane as GraphLane, Region, GraphStep, WorkflowGraphs } from "../../extension/protocol/graphs";
import {
  type CommandCall,
  hasEffect,
  type ScriptManifest,
  type Site,
  type SiteId,
} from "../../extension/protocol/script";
import { commandLine } from "../../extension/wording/words";
import { oneLine } from "../../extension/wording/text";
import { type Tile, type Group, type Lane, phaseGroupId } from "./diagram";
import { instructionsText } from "./instructionsText";

type Worker = Omit<Lane, "id">;

const HUES = 5;

/** A checked script, looked up by id and put into the words that tiles and the outline share. */
export class ScriptIndex {
  readonly sites: Map<SiteId, Site>;
  readonly steps: Map<string, GraphStep>;
  readonly commands: Map<SiteId, CommandCall>;
  private readonly lines: string[];
  private readonly regions: Map<string, Region>;
  private readonly workers = new Map<string, Worker>();

  constructor(
    readonly manifest: ScriptManifest,
    readonly graphs: WorkflowGraphs,
    source: string,
  ) {
    this.lines = source.split(/\r\n?|\n/);
    this.sites = new Map(manifest.sites.map((site) => [site.id, site]));
    this.commands = new Map(manifest.commands.map((command) => [command.siteId, command]));
    this.steps = new Map(graphs.causal.steps.map((step) => [step.id, step]));
    this.regions = new Map(graphs.causal.regions.map((region) => [region.id, region]));
    let subagents = 0;
    const nameOf = ({ label, partial }: GraphLane) =>
      partial ? label.replace(/(?<=.)[\s:：#/(_-]+$/, "") : label;
    for (const lane of graphs.causal.lanes) {
      const { id } = lane;
      const worktrees = graphs.causal.lanes.filter((other) => lane.worktrees?.includes(other.id));
      if (id === "workspace") this.workers.set(id, { title: t("Workspace"), icon: "folder" });
      else if (id === "unknown") continue;
      else if (id === "main") this.workers.set(id, { title: t("You or chat"), icon: "edit" });
      else if (lane.isWorktree)
        this.workers.set(id, {
          title: lane.anonymous ? t("Worktree") : t("Worktree {0}", nameOf(lane)),
          icon: "git-branch",
        });
      else
        this.workers.set(id, {
          title:
            worktrees.length === 0
              ? nameOf(lane)
              : t(
                  "{0} in {1}",
                  nameOf(lane),
                  worktrees.map((tree) => (tree.anonymous ? t("its worktree") : nameOf(tree))).join(t(", ")),
                ),
          icon: "hubot",
          hue: subagents++ % HUES,
        });
    }
  }

  worker(lane: string): Worker {
    return this.workers.get(lane) ?? { title: t("A subagent"), icon: "hubot" };
  }

  /** Work outside any phase gets no frame. */
  phaseGroups(): Group[] {
    return this.graphs.causal.phases
      .filter(({ id }) => id !== "unphased")
      .map(({ id, name }) => ({ id: phaseGroupId(id), title: name }));
  }

  groupOf(phase: string | undefined): string | undefined {
    return phase === undefined || phase === "unphased" ? undefined : phaseGroupId(phase);
  }

  tileOf(step: GraphStep): Tile {
    const around = this.regionsAround(step);
    const site = this.sites.get(step.siteId);
    return {
      id: step.id,
      shape: site?.kind === "world-read" && !hasEffect(site.op) ? "read" : "step",
      parent: this.groupOf(step.phase),
      ...this.describe(step),
      sites: [step.siteId],
      steps: [step.id],
      range: step.range,
      maybe: step.certainty === "maybe",
      loops: step.repeat === "serial",
      stack: step.repeat === "stack" ? stackOf(around) : undefined,
    };
  }

  private describe(step: GraphStep): Worker & { text: string } {
    const site = this.sites.get(step.siteId);
    const command = this.commands.get(step.siteId);
    if (command)
      return {
        title: command.inWorktree ? t("Command in a worktree") : t("Command"),
        icon: "terminal",
        text: oneLine(commandLine(command.program, command.args, command)),
      };
    if (site?.kind === "world-read" && site.op === "merge")
      return { title: t("Merge"), icon: "git-merge", text: t("Merge into the workspace") };
    if (site?.kind === "world-read" && site.op === "discard")
      return { title: t("Discard"), icon: "trash", text: t("Discard its changes") };
    if (site?.kind === "world-read")
      return {
        title: t("Read"),
        icon: "search",
        text: (site.inWorktree ? "" : site.op.startsWith("git-") ? "git." : "files.") + this.callAt(site),
      };
    if (site?.kind === "sleep") return { title: t("Sleep"), icon: "clock", text: this.callAt(site) };
    if (site?.kind === "question")
      return { title: t("Question for you"), icon: "question", text: this.callAt(site) };
    const text = site?.kind === "ask" ? oneLine(instructionsText(site.instructions)) : step.label;
    return { ...this.worker(step.lane), text };
  }

  /** The call as written, from its name to its closing bracket, or as much as a tile can show. */
  private callAt({ line, column }: Site): string {
    const text = this.lines
      .slice(line - 1, line + 3)
      .join(" ")
      .slice(column - 1, column + 400);
    let depth = 0;
    const end = text
      .split("")
      .findIndex((unit) => (unit === "(" ? ++depth : unit === ")" ? --depth : NaN) === 0);
    return oneLine(end < 0 ? text : text.slice(0, end + 1));
  }

  private regionsAround(step: GraphStep): Region[] {
    const around = [];
    for (let at = this.regions.get(step.region); at; at = this.regions.get(at.parent ?? "")) around.push(at);
    return around;
  }
}

function stackOf(around: Region[]): Tile["stack"] {
  const repeats = around.filter(({ kind }) => kind === "fanout" || kind === "loop");
  const known = repeats.length > 0 && repeats.every(({ size }) => size !== undefined);
  return {
    size: known ? repeats.reduce((product, { size }) => product * size!, 1) : undefined,
    over: repeats.find(({ kind }) => kind === "fanout")?.label,
  };
}

export function indexOf(manifest: ScriptManifest, source: string): ScriptIndex | undefined {
  return manifest.graphs && new ScriptIndex(manifest, manifest.graphs, source);
}
