import { t } from "@vscode/l10n";
import { groupBy } from "../../base/groupBy";
import type { AskResult } from "../../protocol/ask";
import type { EventBody, StepId } from "../../protocol/events";
import type { Reason, ReuseChoices } from "../../protocol/reuse";
import { leftOverChanges, pathsOf, type RunChange, type RunState } from "../../protocol/state/runState";
import { isRepeatable, type WorldCall } from "../../protocol/world";
import type { AskPerson } from "../../runtime/engine/ports";
import { reasonWords } from "../../wording/reuse";
import { describeCall } from "../../wording/words";
import { type EarlierStep, type StartedCommand, type Time, writtenCommands } from "../history/history";
import type { CarryOver } from "./carryOver";

export interface GateSetup {
  carryOver: CarryOver;
  state: RunState;
  choices: ReuseChoices;
  record(event: EventBody): void;
  hashOf(path: string): Promise<string | null>;
  /** Resolves to the files that it could not put back. */
  undo(nodeId: StepId, changes: RunChange[]): Promise<string[]>;
}

export interface LiveCommand {
  nodeId: StepId;
  siteId: string;
  key: string;
  call: WorldCall;
  reason?: Reason;
}

const LISTED_PATHS = 10;

/** What a command of the script must pass before it runs live in an amended run. */
export class CommandGate {
  /** By program, the commands that earlier runs started and that no step of this run has accounted for. */
  private readonly started = new Map<string, Map<string, StartedCommand>>();
  private leftOverDecision: Promise<unknown> = Promise.resolve();

  constructor(private readonly setup: GateSetup) {
    for (const [program, commands] of groupBy(setup.carryOver.history.commands, (each) => each.program))
      this.started.set(program, new Map(commands.map((each) => [each.key, each])));
  }

  /** This run has carried the command over, kept its result or run it again. */
  account(call: WorldCall, key: string | undefined): void {
    if (key !== undefined) this.startedLike(call)?.delete(key);
  }

  /**
   * The earlier command that this one may repeat. Arguments may be computed, so any of the same program
   * counts, unless the script still has that one, as it was written, somewhere else.
   */
  repeated({ call, key, siteId }: LiveCommand): StartedCommand | undefined {
    const started = isRepeatable(call) ? undefined : this.startedLike(call);
    if (!started || started.has(key)) return started?.get(key);
    const written = writtenCommands(this.setup.state.origin!.script);
    const elsewhere = new Set([...written.values()].filter((text) => text !== written.get(siteId)));
    const [line, all] = [describeCall(call), [...started.values()]];
    return all.find((each) => each.line === line) ?? all.find((each) => !elsewhere.has(each.written));
  }

  /** The earlier step whose result could stand for the command. */
  keepable(command: LiveCommand): EarlierStep | undefined {
    const earlier = this.setup.carryOver.find(this.repeated(command)?.key)?.earlier;
    return earlier?.outcome && earlier;
  }

  /** Undefined if it may start. Otherwise its old result, or a halt. */
  async pass(command: LiveCommand, askPerson: AskPerson | undefined): Promise<AskResult | undefined> {
    if (isRepeatable(command.call)) return undefined;
    const instead = await this.insteadOfRepeating(command, askPerson);
    if (instead) return instead;
    // One at a time, so that commands that start together ask once.
    const decision = this.leftOverDecision.then(() => this.decideOnLeftOvers(command, askPerson));
    this.leftOverDecision = decision.catch(() => {});
    return decision;
  }

  /** The left-over edits that a carried-over step never saw, and that would make its result untrue. */
  async unseenLeftOvers(): Promise<RunChange[]> {
    const { carryOver, state, hashOf } = this.setup;
    const leftOver = groupBy(leftOverChanges(state), (change) => change.path);
    if (leftOver.size === 0) return [];
    const looks = new Map<string, Time>();
    for (const { saw, changeIds } of carryOver.taken) {
      for (const { seen, from } of saw) {
        const subject =
          seen.kind === "command" ? "" : seen.kind === "file" && changeIds.length === 0 && seen.path;
        if (subject !== false) looks.set(subject, Math.min(from, looks.get(subject) ?? Infinity));
      }
    }
    const unseen: RunChange[] = [];
    for (const [path, changes] of leftOver) {
      const firstLook = Math.min(looks.get("") ?? Infinity, looks.get(path) ?? Infinity);
      const writes = carryOver.history.chain.files.get(path)?.writes ?? [];
      const seen = new Set(
        writes.filter((write) => write.landed <= firstLook).map((write) => write.changeId),
      );
      const later = firstLook === Infinity ? [] : changes.filter((change) => !seen.has(change.changeId));
      if (later.length > 0 && (await hashOf(path)) !== later[0]!.before) unseen.push(...later);
    }
    return unseen;
  }

  private startedLike({ args }: WorldCall) {
    return this.started.get(JSON.stringify(args[0]));
  }

  /** It may be a test or a publish, so it runs again only on the user's word. */
  private async insteadOfRepeating(command: LiveCommand, askPerson: AskPerson | undefined) {
    const { nodeId, call, key, reason } = command;
    const repeated = this.repeated(command);
    if (!repeated) return undefined;
    const { choices, carryOver, record } = this.setup;
    const line = describeCall(call);
    const context =
      repeated.line === line
        ? t(
            "An earlier run ran it, but its result cannot be reused: {0}.",
            reasonWords(reason ?? { kind: "ranBefore" }),
          )
        : t("An earlier run ran it with other arguments: {0}", repeated.line);
    let choice = choices.each?.[key] ?? choices.all;
    if (askPerson && choice !== "run" && !(choice && this.keepable(command))) {
      const [yes, no] = [
        t("Run it again"),
        this.keepable(command) ? t("Keep the old result") : t("Stop the run"),
      ];
      const reply = await askPerson({
        question: t("Run this command again? {0}", line),
        context,
        suggestions: [yes, no],
      });
      if (typeof reply !== "string") return reply;
      const runs = reply === yes || /^(y|yes|run( it)?( again)?)$/i.test(reply);
      choice = runs ? "run" : reply === no || /^(n|no|keep\b.*)$/i.test(reply) ? "keep" : undefined;
    }
    if (choice === "run") return void this.account(call, key);
    const earlier = choice && this.keepable(command);
    if (!earlier) return halt("CommandUndecided", `${line}\n${context}`);
    this.account(call, earlier.key);
    carryOver.take(earlier);
    record({ type: "node-reused", nodeId, how: "kept", stepId: earlier.key });
    return { kind: "settled", outcome: earlier.outcome! } satisfies AskResult;
  }

  private async decideOnLeftOvers({ nodeId, call }: LiveCommand, askPerson: AskPerson | undefined) {
    const changes = await this.unseenLeftOvers();
    if (changes.length === 0) return undefined;
    const { choices, record, undo } = this.setup;
    const listed = (paths: string[]) =>
      paths.slice(0, LISTED_PATHS).join(", ") + (paths.length > LISTED_PATHS ? ", …" : "");
    const context = t(
      "An earlier run left edits that the reused steps never saw: {0}",
      listed(pathsOf(changes)),
    );
    let choice = choices.leftOver;
    if (askPerson && !choice) {
      const suggestions = [t("Undo the edits"), t("Keep the edits"), t("Stop the run")];
      const question = t("Undo the left-over edits before this command runs? {0}", describeCall(call));
      const reply = await askPerson({ question, context, suggestions, ordinal: 1 });
      if (typeof reply !== "string") return reply;
      if (reply === suggestions[0] || /^(y|yes|undo\b.*)$/i.test(reply)) choice = "undo";
      if (reply === suggestions[1] || /^keep\b/i.test(reply)) choice = "keep";
    }
    if (!choice) return halt("LeftOverUndecided", `${describeCall(call)}\n${context}`);
    if (choice === "keep")
      return void record({
        type: "changes-adopted",
        nodeId,
        changeIds: changes.map((change) => change.changeId),
      });
    const stuck = await undo(nodeId, changes);
    if (stuck.length === 0) return undefined;
    return halt(
      "LeftOverUndecided",
      t("These left-over edits cannot be undone, because their files have changed since: {0}", listed(stuck)),
    );
  }
}

function halt(code: "CommandUndecided" | "LeftOverUndecided", message: string): AskResult {
  return { kind: "halted", reason: "command", code, message };
}
