import type { StepInput } from "../../protocol/events";
import type { Reason } from "../../protocol/reuse";
import type { RunState } from "../../protocol/state/runState";
import { worktreeNamed, worktreeOf } from "../../protocol/state/worktrees";
import { digestOfWork } from "../history/worktreeSteps";
import type { Candidate } from "./dirt";

/** A worktree's steps are carried over only while it holds just what it held for them, and none has run live in it. */
export class CarriedWorktrees {
  private readonly live = new Set<string | undefined>();
  /** When the script reached the step with which each last took the workspace as its base. */
  private readonly startedAt = new Map<string, number>();

  constructor(private readonly state: RunState) {}

  noteLive(input: StepInput): void {
    this.live.add(worktreeOf(input, this.state));
  }

  objection({ earlier }: Candidate): Reason | undefined {
    if (!earlier.worktree) return undefined;
    const { name, before } = earlier.worktree;
    const tree = worktreeNamed(this.state, name)!;
    const isSame = !this.live.has(name) && tree.base === undefined && digestOfWork(tree) === before;
    return isSame ? undefined : { kind: "followsInWorktree" };
  }

  /** What others merge after a worktree has started is not there, and so spoils only its own merge. */
  asSeenFromStart<Given extends Candidate>(candidate: Given, input: StepInput): Given {
    const name = candidate.earlier.worktree?.name;
    if (name === undefined) return candidate;
    if (input.kind === "world" && (input.call.op === "merge" || input.call.op === "discard")) {
      this.startedAt.delete(name);
      return candidate;
    }
    if (candidate.earlier.kind === "read") return candidate;
    const reachedAt = this.startedAt.get(name) ?? candidate.reachedAt;
    this.startedAt.set(name, reachedAt);
    return { ...candidate, reachedAt };
  }
}
