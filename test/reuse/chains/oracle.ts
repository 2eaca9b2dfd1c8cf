// Judges runs from their events alone. It keeps each file's every content, which the product never has.
import assert from "node:assert/strict";
import type { EventOf, RunEvent, StepInput } from "../../../extension/protocol/events";
import type { Plan, ReuseChoices } from "../../../extension/protocol/reuse";
import { leftOverPaths, type RunState } from "../../../extension/protocol/state/runState";
import { worktreeOf } from "../../../extension/protocol/state/worktrees";
import { checkClaims, CHECKED, type Claim, is, searchClaims, textOf } from "./claims";
import type { Answer } from "./model";
import { FILES } from "./programs";
import { type Floor, WorktreeOracle } from "./worktreeOracle";

interface Version {
  text: string;
  /** The run whose step wrote it. Absent if someone else did. */
  by?: string;
  isUndo?: true;
  wasUndone?: true;
}

/** Whichever of these the step gives. */
type Value = string & { text?: string; stdout: string; exitCode: number } & { path: string }[];

export class Oracle {
  readonly seen: Record<string, number> = {};
  private readonly versions = new Map<string, Version[]>(CHECKED.map((file) => [file, []]));
  private readonly published = new Set<string>();
  /** For each answer of the person: the results that had come before it. */
  private readonly answered = new Map<string, string[]>();
  private committed: Record<string, string> = {};
  private keptLeftOvers = false;
  private hasEdits = false;
  private previous = { runId: "", serials: new Set<number>(), head: 0 };

  /** Whatever differs from the last known content is someone else's change. */
  look(contents: Record<string, string>, committed: Record<string, string>): void {
    for (const [file, versions] of this.versions)
      if (versions.at(-1)?.text !== contents[file]) versions.push({ text: contents[file] });
    this.committed = committed;
  }

  judge(
    state: RunState,
    events: RunEvent[],
    terms: { plan?: Plan; choices: ReuseChoices; instructions: string },
  ): void {
    const { runId } = state;
    const { choices } = terms;
    const latest = (file: string) => this.versions.get(file)!.length - 1;
    const write = (file: string, text: string, by?: string, isUndo?: true) =>
      this.versions.get(file)!.push({ text, by, isUndo });
    const newest = () => Object.fromEntries(CHECKED.map((file) => [file, latest(file)]));
    const atStart = newest();
    const worktrees = new WorktreeOracle((nodeId) => state.steps[nodeId].input);
    /** No step that is asked for from now on may have seen an older version than this. */
    let floor = Object.fromEntries(CHECKED.map((file) => [file, 0]));
    const floors = new Map<string, typeof floor>();
    const reuses = new Map<string, EventOf<"node-reused">>();
    const lanes = new Map<string, number[]>();
    const [results, serials, publishes] = [[] as string[], new Set<number>(), new Set<string>()];
    const [edits, reusedChecks] = [new Map<string, Set<string>>(), [] as string[]];
    /** The files that an ask of this run, ended or not, set out to write and found as it wanted. */
    const foundInPlace = new Set<string | undefined>();
    const earlierPublishes = [...this.published];
    const argsOf = (input?: StepInput) =>
      input?.kind === "world" && input.call.op === "run" ? (input.call.args[1] as string[]) : [];
    this.keptLeftOvers ||= choices.leftOver === "keep";

    /** The first version that bears a claim out, and that only the runs' own steps have changed since. */
    const versionFor = (nodeId: string, [file, holds]: Claim, least = 0) => {
      const versions = this.versions.get(file)!;
      const lastForeign = versions.findLastIndex(({ by }) => !by);
      const found = versions.findIndex(
        ({ text, wasUndone }, at) => at >= Math.max(lastForeign, least) && holds(text) && !wasUndone,
      );
      assert(found >= 0, `${nodeId} was reused, but ${file} has changed: ${JSON.stringify(versions)}`);
      return found;
    };

    for (const event of events) {
      if (event.type === "node-queued" && !floors.has(event.nodeId)) floors.set(event.nodeId, floor);
      if (event.type === "node-progress" && event.entry.kind === "toolResult")
        foundInPlace.add(/^(\S+) already holds/.exec(event.entry.text)?.[1]);
      if (event.type === "node-reused") reuses.set(event.nodeId, event);
      worktrees.read(event, newest);
      if (event.type === "file-changed" && event.worktree === undefined) {
        write(event.path, textOf(event.after!), runId);
        this.hasEdits = true;
      }
      if (event.type === "left-overs-undone") {
        this.count("undone");
        for (const { path, after } of event.restored) {
          const last = this.versions.get(path)!.at(-1)!;
          if (!last.isUndo) last.wasUndone = true;
          write(path, textOf(after!), runId, true);
        }
      }
      if (event.type === "command-started") {
        const args = argsOf(state.steps[event.nodeId].input);
        if (args[1] === "build") write("out", args[2], runId);
        if (args[1] === "format" && this.versions.get("c.txt")!.at(-1)!.text !== "tidy")
          write("c.txt", "tidy");
        if (args[2] !== "publish") continue;
        const repeated = earlierPublishes.filter((what) => !publishes.has(what));
        assert(
          choices.all === "run" || (choices.all === "keep" && publishes.size > 0) || repeated.length === 0,
          `A publish ran unasked, after ${repeated}`,
        );
        this.published.add(args[3]);
        for (const [file, holds] of this.keptLeftOvers ? [] : reusedChecks.flatMap(checkClaims)) {
          const { text, by } = this.versions.get(file)!.at(-1)!;
          const isOwn = by === runId || edits.get(file)?.has(text) || foundInPlace.has(file);
          const isLeftOver = FILES.includes(file) && by && !isOwn;
          assert(holds(text) || !isLeftOver, `A reused check let the left-over edit to ${file} be published`);
        }
      }
      if (event.type !== "node-settled" || !event.outcome.ok) continue;

      const { nodeId } = event;
      const input = event.input ?? state.steps[nodeId].input;
      const value = event.outcome.value as Value;
      const how = reuses.get(nodeId)?.how;
      const isReused =
        how !== undefined &&
        how !== "kept" &&
        !events.some((each) => each.type === "node-dispatched" && each.nodeId === nodeId);
      let least = floors.get(nodeId) ?? floor;
      let claims: Claim[] = [];
      let written: [string, string][] = [];
      let ceiling: Floor | undefined;
      const tree = worktreeOf(input, state);
      const kind = input.kind === "world" ? input.call.op : input.kind;
      if (tree !== undefined)
        this.count(
          `${how ?? "live"} ${(event.outcome.value as { merged?: boolean })?.merged === false ? "conflict" : kind} in a worktree`,
        );
      else if (how) this.count(`${how} ${kind}`);

      if (input.kind === "ask") {
        const answer = JSON.parse(value.text ?? value) as Answer;
        const [verb, file] = /<<(.*?)>>/.exec(answer.task)![1].split(" ");
        const lane = lanes.get(input.actorId) ?? [];
        const expected = [
          input.instructions.trim(),
          lane,
          terms.instructions,
          value.text !== undefined,
          false,
        ];
        assert.deepEqual(
          [answer.task.trim(), answer.after, answer.instructions, answer.typed, serials.has(answer.serial)],
          expected,
        );
        assert.equal(answer.typed, state.origin!.script.schemas[nodeId.split("@")[0]] !== undefined);
        assert(
          how !== "cached" || (answer.model === state.settings.model && verb !== "write" && verb !== "test"),
          `${nodeId} is not for the cache`,
        );
        // The run before never reached it, so what that run wrote is not of its past.
        if (how === "carried" && !this.previous.serials.has(answer.serial))
          least = Object.fromEntries(
            CHECKED.map((file) => [
              file,
              Math.max(
                least[file],
                this.versions.get(file)!.findLastIndex(({ by }) => by === this.previous.runId),
              ),
            ]),
          );
        serials.add(answer.serial);
        lanes.set(input.actorId, [...lane, answer.serial]);
        if (verb === "read" || verb === "write") claims = [[file, is(answer.saw)]];
        if (verb === "write") written = [[file, answer.saw]];
        if (verb === "search") claims = searchClaims(answer.saw);
        if (verb === "test") claims = checkClaims(answer.saw);
        if (verb === "test" && isReused && !tree) reusedChecks.push(answer.saw);
      } else if (input.kind === "question") {
        if (isReused)
          assert.deepEqual(
            results.toSorted(),
            this.answered.get(value),
            "An old answer was taken for new content",
          );
        this.answered.set(value, results.toSorted());
      } else if (input.kind === "world") {
        const { op, args } = input.call;
        const [, tool, what, subject] = argsOf(input);
        if (op === "read") claims = [[args[0] as string, is(value)]];
        if (op === "grep") claims = searchClaims(value.map(({ path }) => path).join());
        if (op === "git-changed-files")
          claims = FILES.map((file) => [
            file,
            (text) => (text !== this.committed[file]) === value.includes(file),
          ]);
        if (op === "git-changed-files" && isReused && !event.saw)
          assert.equal(latest("HEAD"), this.previous.head, "A git read outlived a commit");
        if (tool === "check") claims = checkClaims(value.stdout);
        if (tool === "check" && isReused && !tree) reusedChecks.push(value.stdout);
        if (tool === "build") [claims, written] = [[["out", is(what)]], [["out", what]]];
        if (tool === "put") [claims, written] = [[[what, is(subject)]], [[what, subject]]];
        if (tool === "flaky" && isReused)
          assert(value.exitCode === 0 || this.hasEdits, "A failure was reused");
        if (what === "publish") publishes.add(subject);
      }

      if (tree !== undefined) {
        const step = { nodeId, input, value, claims, written, floor: least };
        ({ claims, written, floor: least, ceiling } = worktrees.judge(tree, step, isReused));
      }

      for (const claim of claims) {
        const [file] = claim;
        const at = isReused
          ? versionFor(nodeId, claim, Math.max(least[file], how === "cached" ? atStart[file] : 0))
          : this.versions
              .get(file)!
              .findLastIndex(({ text }, index) => index <= (ceiling?.[file] ?? Infinity) && claim[1](text));
        assert(
          isReused || how === "kept" || input.kind !== "ask" || at >= (how ? 0 : atStart[file]),
          `${nodeId} ran live, and gave what ${file} did not hold`,
        );
        assert(
          isReused || tree === undefined || at >= Math.max(least[file], how ? 0 : atStart[file]),
          `${nodeId} ran live in a worktree, and gave what ${file} did not hold`,
        );
        if (written.length > 0 && how !== "kept") floor = { ...floor, [file]: Math.max(floor[file], at) };
      }
      for (const [file, text] of written) edits.set(file, new Set(edits.get(file)).add(text));
      results.push(JSON.stringify([input.kind === "ask" ? input.instructions : input, value]));
    }

    const leftOver = leftOverPaths(state);
    for (const [file, texts] of state.status === "completed" ? edits : []) {
      const { text, by, isUndo } = this.versions.get(file)!.at(-1)!;
      const isAccountedFor =
        texts.has(text) ||
        leftOver.includes(file) ||
        !by ||
        (by === runId && !isUndo) ||
        this.keptLeftOvers ||
        file === "out";
      assert(isAccountedFor, `The run reports ${[...texts]} in ${file}, which holds ${text}`);
    }
    const promised = terms.plan?.steps.filter(({ fate }) => fate === "reuse") ?? [];
    const carried = new Set(
      [...reuses.values()].flatMap(({ how, stepId }) => (how === "carried" ? stepId : [])),
    );
    for (const { stepId, label, cached } of promised)
      assert(cached || carried.has(stepId), `The plan promised ${label}`);
    assert(
      promised.filter(({ cached }) => cached).length <=
        [...reuses.values()].filter(({ how }) => how === "cached").length,
      "The plan promised more of the cache",
    );
    this.previous = { runId, serials, head: latest("HEAD") };
    this.count(state.error?.code ?? state.status);
  }

  private count(what: string): void {
    this.seen[what] = (this.seen[what] ?? 0) + 1;
  }
}
