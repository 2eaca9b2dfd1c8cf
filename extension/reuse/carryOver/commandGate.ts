import { groupBy } from "../../base/groupBy";
import type { RunnableScript, SiteId } from "../../protocol/script";
import { leftOverChanges, type RunChange, type RunState } from "../../protocol/state/runState";
import { isRepeatable, type WorldCall } from "../../protocol/world";
import { describeCall } from "../../wording/words";
import { type EarlierStep, type StartedCommand, type Time, writtenCommands } from "../history/history";
import type { CarryOver } from "./carryOver";
import type { StepInput } from "../../protocol/events";
import { worktreeOf } from "../../protocol/state/worktrees";

/** Finds what the user must decide before a command of the script runs live in an amended run. */
export class CommandGate {
  /** By program, the commands that earlier runs started and that no step of this run has accounted for. */
  private readonly started = new Map<unknown, Map<string, StartedCommand>>();
  private written?: { script: RunnableScript; texts: Map<SiteId, string> };

  constructor(
    private readonly carryOver: CarryOver,
    private readonly state: RunState,
  ) {
    for (const [program, commands] of groupBy(carryOver.history.commands, (each) => each.program))
      this.started.set(program, new Map(commands.map((each) => [each.key, each])));
  }

  /** This run has carried the command over, kept its result or run it again. */
  account({ args }: WorldCall, key: string): void {
    this.started.get(args[0])?.delete(key);
  }

  /**
   * The earlier command that this one may repeat, and the step whose result could stand for it. Arguments may be
   * computed, so any of the same program counts, unless the script still has that one, as written, elsewhere.
   */
  repeated(
    call: WorldCall,
    key: string,
    siteId: string,
  ): (StartedCommand & { keepable?: EarlierStep }) | undefined {
    if (call.op !== "run" || isRepeatable(call)) return undefined;
    const program = call.args[0] as string;
    const started = this.started.get(program) ?? new Map<string, StartedCommand>();
    const texts = this.writtenTexts();
    const [line, text] = [describeCall(call), texts.get(siteId)];
    const find = (fits: (each: StartedCommand) => boolean) => [...started.values()].find(fits);
    // It is not among them if it was repeatable then, or if its result was kept for one with other arguments.
    const itself = started.get(key) ?? (this.carryOver.find(key) && { key, program, line });
    const same = itself ?? find((each) => each.line === line) ?? find((each) => each.written === text);
    if (!same) return find((each) => ![...texts.values()].includes(each.written ?? ""));
    const earlier = this.carryOver.find(same.key)?.earlier;
    // In a worktree, its result would stand without what it changed.
    return { ...same, keepable: earlier?.outcome && !earlier.worktree ? earlier : undefined };
  }

  /**
   * The left-over edits that stand in the way of a live step. No merge may land on any. A worktree that had
   * started with them would lose part of its work to their undo, so its first step waits already.
   */
  leftOversBefore(input: StepInput): RunChange[] {
    if (worktreeOf(input, this.state) === undefined)
      return input.kind === "world" && !isRepeatable(input.call) ? this.unseenLeftOvers() : [];
    const merges = this.state.origin!.script.sites.some(
      (site) => site.kind === "world-read" && site.op === "merge",
    );
    const isDiscard = input.kind === "world" && input.call.op === "discard";
    return merges && !isDiscard ? leftOverChanges(this.state) : [];
  }

  /** A code fill replaces the script. */
  private writtenTexts(): Map<SiteId, string> {
    const { script } = this.state.origin!;
    if (this.written?.script !== script) this.written = { script, texts: writtenCommands(script) };
    return this.written.texts;
  }

  /** The left-over edits that a carried-over command never saw, or a carried-over reader of their file. */
  private unseenLeftOvers(): RunChange[] {
    const { taken, history } = this.carryOver;
    const leftOver = leftOverChanges(this.state);
    const looks = new Map<string, Time>();
    for (const { saw, changeIds } of leftOver.length > 0 ? taken : []) {
      for (const { seen, from } of saw) {
        const subject =
          seen.kind === "command" ? "" : seen.kind === "file" && changeIds.length === 0 && seen.path;
        if (subject !== false) looks.set(subject, Math.min(from, looks.get(subject) ?? Infinity));
      }
    }
    return leftOver.filter(({ path, changeId }) => {
      const write = history.chain.files.get(path)?.writes.find((each) => each.changeId === changeId);
      return [looks.get(""), looks.get(path)].some(
        (look) => look !== undefined && look < (write?.landed ?? Infinity),
      );
    });
  }
}
