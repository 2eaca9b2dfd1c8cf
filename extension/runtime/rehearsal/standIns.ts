import { type Json, mapStrings } from "../../base/json";
import type { JsonSchema } from "../../base/schema";
import { type Outcome, siteOf, type StepId, type StepInput } from "../../protocol/events";
import type { WorldOp } from "../../protocol/script";
import { suppliedResult, type WorldCall } from "../../protocol/world";
import { sampleOf } from "./samples";

interface RehearsedStep {
  nodeId: StepId;
  input: StepInput;
  mentions?: string[];
  depth?: number;
}

/** A rehearsal makes no worktree. Each seems to hold a change, so that the script goes on to check and merge it. */
const ON_WORKTREES: Partial<Record<WorldOp, Json>> = {
  "changed-files": ["sample"],
  diff: "diff --git a/sample b/sample\n",
  merge: { merged: true, conflicts: [] },
  discard: undefined,
};

/** Gives one pass of a rehearsal the results that it does not really get, and remembers them. */
export class StandIns {
  /** The asks, questions, holes and commands, in the order in which they got their results. */
  readonly given: RehearsedStep[] = [];
  readonly failed: StepId[] = [];
  readonly placeholders = new Set<string>();
  private readonly sampledTexts = new Set<string>();
  /** By site: how many asks had come, one after another, before each of its own. A fan-out has one such depth. */
  private readonly depths = new Map<string, Set<number>>();
  private readonly sleeping = new Map<StepId, number>();
  private now = 0;

  constructor(private readonly fails: (command: StepId) => boolean = () => false) {}

  /** Undefined for a step that is really carried out. */
  resultOf(step: RehearsedStep, schema: JsonSchema | undefined): Outcome | undefined {
    const { nodeId, input } = step;
    if (input.kind === "artifact") return undefined;
    if (input.kind === "world" && input.call.op !== "run")
      return input.call.op in ON_WORKTREES ? { ok: true, value: ON_WORKTREES[input.call.op] } : undefined;
    this.given.push(step);
    return {
      ok: true,
      value: input.kind === "world" ? this.command(nodeId, input.call) : this.answer(step, schema),
    };
  }

  private command(nodeId: StepId, call: WorldCall): Json {
    const supplied = suppliedResult(call);
    const fails = supplied?.exitCode === undefined && this.fails(nodeId);
    if (fails) this.failed.push(nodeId);
    const stderr = fails ? "The rehearsal made this command fail." : "";
    return { exitCode: fails ? 1 : 0, stdout: "", stderr, ...supplied };
  }

  private answer({ nodeId, input, depth = 0 }: RehearsedStep, schema: JsonSchema | undefined): Json {
    const siteId = siteOf(nodeId);
    const turn = Number(nodeId.slice(siteId.length + 1));
    const offered = input.kind === "question" && input.suggestions?.[(turn - 1) % input.suggestions.length];
    const depths = this.depths.get(siteId) ?? new Set();
    this.depths.set(siteId, depths.add(depth));
    const value = offered || sampleOf(schema, turn, depths.size);
    return mapStrings(value, (text) => (this.sampledTexts.add(text), text));
  }

  /** The text of a missing file, if its path is made up or a skipped step was told of it. */
  placeholderToRead(path: string): string | undefined {
    const mentions = ({ input }: RehearsedStep) =>
      input.kind === "ask"
        ? input.instructions.includes(path)
        : input.kind === "world" &&
          JSON.stringify(input.call.args).includes(JSON.stringify(path).slice(1, -1));
    const isMadeUp = () => [...this.sampledTexts].some((text) => /\d/.test(text) && path.includes(text));
    if (
      !this.placeholders.has(path) &&
      !this.sampledTexts.has(path) &&
      !this.given.some(mentions) &&
      !isMadeUp()
    )
      return undefined;
    this.placeholders.add(path);
    return path.endsWith(".json") ? "{}" : `A rehearsal's placeholder for ${path}.\n`;
  }

  /** The same for a file that is published. Any skipped step may have been meant to make it. */
  placeholderToPublish(path: string): string | undefined {
    if (this.given.length === 0) return undefined;
    this.placeholders.add(path);
    return "This is a placeholder. The file does not exist, since a rehearsal skips the steps that would make it.\n";
  }

  /** A sleep takes no time, but ends only once the script has nothing else to do, so a timeout does not win a race. */
  startSleep(nodeId: StepId, ms: number): void {
    this.sleeping.set(nodeId, this.now + ms);
  }

  /** The sleep that ends first, if all `open` steps are sleeps. */
  wake(open: number): StepId | undefined {
    if (open === 0 || this.sleeping.size < open) return undefined;
    const [nodeId, end] = [...this.sleeping].reduce((first, next) => (next[1] < first[1] ? next : first));
    this.sleeping.delete(nodeId);
    this.now = end;
    return nodeId;
  }
}
