import { t } from "@vscode/l10n";
import { groupBy } from "../../extension/base/groupBy";
import type {
  CausalEdge,
  GraphStep,
  Region,
  StepWords,
  WorkflowGraphs,
} from "../../extension/protocol/graphs";
import {
  asItWillRun,
  type CommandCall,
  type ScriptManifest,
  type Site,
  type SiteId,
  type WorldOp,
} from "../../extension/protocol/script";
import { oneLine } from "../../extension/wording/text";
import { commandLine } from "../../extension/wording/words";
import { eitherOf, gistAmong, hasWords, withoutTail, withoutTails } from "./cardText";
import type { Lane, Tile } from "./diagram";
import { instructionsText } from "./instructionsText";
import { regionsAround } from "./views/frames";

type Worker = Omit<Lane, "id">;
type Look = Pick<Tile, "shape" | "title" | "icon" | "hue" | "text" | "family">;

const HUES = 5;

const READS: Record<Exclude<WorldOp, "run" | "merge" | "discard">, string> = {
  glob: t("Find files"),
  read: t("Read a file"),
  grep: t("Search files"),
  "git-changed-files": t("List changed files"),
  "git-changes": t("Read the changes"),
  "git-diff": t("Read the diff"),
  "git-status": t("Read Git's status"),
  "git-log": t("Read Git's log"),
  "changed-files": t("List the worktree's changes"),
  diff: t("Read the worktree's diff"),
};

/** A checked script, looked up by id and put into the words that tiles and the outline share. */
export class ScriptIndex {
  readonly sites: Map<SiteId, Site>;
  readonly steps: Map<string, GraphStep>;
  readonly commands: Map<SiteId, CommandCall>;
  private readonly regions: Map<string, Region>;
  private readonly workers = new Map<string, Worker>();
  private readonly inputs: Map<string, CausalEdge[]>;
  readonly gistOf: (prompt: string) => string;

  constructor(
    readonly manifest: ScriptManifest,
    readonly graphs: WorkflowGraphs,
    readonly source: string,
  ) {
    const { steps, regions, lanes, edges } = graphs.causal;
    this.sites = new Map(manifest.sites.map((site) => [site.id, site]));
    this.commands = new Map(manifest.commands.map((command) => [command.siteId, command]));
    this.steps = new Map(steps.map((step) => [step.id, step]));
    this.regions = new Map(regions.map((region) => [region.id, region]));
    this.inputs = groupBy(
      edges.filter(({ exact, chooses }) => exact !== undefined && !chooses),
      ({ to }) => to,
    );
    this.gistOf = gistAmong(steps.flatMap(({ kind, texts }) => (kind === "ask" && texts?.[0]) || []));
    let subagents = 0;
    for (const { id, label, partial, anonymous, isWorktree } of lanes) {
      const name = partial ? withoutTail(label) : withoutTails(label);
      if (id === "workspace") this.workers.set(id, { title: t("Workspace"), icon: "folder" });
      else if (id === "main") this.workers.set(id, { title: t("You or chat"), icon: "edit" });
      else if (isWorktree)
        this.workers.set(id, {
          title: anonymous ? t("Worktree") : t("Worktree “{0}”", name),
          icon: "git-branch",
        });
      else if (id !== "unknown")
        this.workers.set(id, {
          title: anonymous ? t("A subagent") : name,
          icon: "hubot",
          hue: subagents++ % HUES,
        });
    }
  }

  worker(lane: string): Worker {
    return this.workers.get(lane) ?? { title: t("A subagent"), icon: "hubot" };
  }

  /** The name of an ask's subagent. Its lane may have several, if a helper makes them. */
  nameOf({ label, labelHead, lane }: GraphStep): string {
    return labelHead
      ? withoutTail(labelHead)
      : label === "ask"
        ? this.worker(lane).title
        : withoutTails(label);
  }

  /** `words` are those of one call, where the step stands for several. */
  tileOf(step: GraphStep, words: StepWords = step): Tile {
    const given = this.givenTo(step, words);
    const repeats = regionsAround(this.regions, step.region).filter(
      ({ kind }) => kind === "fanout" || kind === "loop",
    );
    return {
      id: step.id,
      ...this.lookOf(step, given),
      given: given.map((text) => ({ site: step.siteId, text })),
      sites: [step.siteId],
      steps: [step.id],
      range: step.range,
      maybe: step.certainty === "maybe",
      loops: step.repeat === "serial",
      stack: step.repeat === "stack" ? stackOf(repeats) : undefined,
    };
  }

  private givenTo({ siteId }: GraphStep, { texts, commands }: StepWords): string[] {
    const [site, command] = [this.sites.get(siteId), this.commands.get(siteId)];
    if (command)
      return asItWillRun(command, commands).map((call) => commandLine(call.program, call.args, call));
    return texts ?? (site?.kind === "ask" ? [instructionsText(site.instructions)] : []);
  }

  private lookOf(step: GraphStep, given: string[]): Look {
    const site = this.sites.get(step.siteId);
    const text = oneLine(given.join(" · ")) || undefined;
    const shape = "step";
    if (site?.kind === "sleep")
      return { shape: "read", title: t("Sleep"), icon: "clock", text: text && t("{0} ms", text) };
    if (site?.kind === "question") {
      const title = site.pick === "stop" ? t("Stop the run") : t("Question for you");
      return { shape, title, icon: "question", text: this.promptText(step, given) };
    }
    if (site?.kind === "hole") return { shape, title: t("To be written"), icon: "edit", text: step.label };
    if (site?.kind !== "world-read")
      return {
        shape,
        ...this.worker(step.lane),
        title: this.nameOf(step),
        text: this.promptText(step, given),
      };
    switch (site.op) {
      case "run": {
        const one = site.inWorktree ? t("Command in a worktree") : t("Command");
        const title = given.length > 1 ? t("{0} commands", given.length) : one;
        return { shape, title, icon: "terminal", text, family: "commands" };
      }
      case "merge":
        return { shape: "read", title: t("Merge into the workspace"), icon: "git-merge" };
      case "discard":
        return { shape: "read", title: t("Discard the worktree's changes"), icon: "trash" };
      case "git-log":
        return {
          shape: "read",
          title: READS[site.op],
          icon: "search",
          text: text && t("The last {0}", text),
          family: "reads",
        };
      default:
        return { shape: "read", title: READS[site.op], icon: "search", text, family: "reads" };
    }
  }

  private shortly(step: GraphStep): string {
    if (step.kind !== "world-read") return this.worker(step.lane).title;
    const { title, text, family } = this.tileOf(step);
    return family === "commands" ? text! : title;
  }

  /** A prompt's first words. If the script fixes none, where it comes from. */
  private promptText(step: GraphStep, given: string[]): string {
    const [first = ""] = given;
    if (hasWords(first)) return eitherOf(given.filter(hasWords).map(this.gistOf));
    const givers = (this.inputs.get(step.id) ?? []).map(({ from }) => this.steps.get(from)!);
    const names = new Set(
      givers.map((giver) => (giver.kind === "ask" ? this.nameOf(giver) : this.shortly(giver))),
    );
    if (names.size > 0) return oneLine(t("Is given the result of: {0}", [...names].join(t(", "))));
    return first.trim()
      ? oneLine(t("Is given the value of: {0}", first.replace(/\$\{([^]*?)\}(?=\s*(\$|$))/g, "$1 ")))
      : t("No text");
  }
}

function stackOf(repeats: Region[]): Tile["stack"] {
  const known = repeats.length > 0 && repeats.every(({ size }) => size !== undefined);
  return {
    size: known ? repeats.reduce((product, { size }) => product * size!, 1) : undefined,
    over: repeats.findLast(({ kind }) => kind === "fanout")?.label,
  };
}

export function indexOf(manifest: ScriptManifest, source: string): ScriptIndex | undefined {
  return manifest.graphs && new ScriptIndex(manifest, manifest.graphs, source);
}
