// Chains with editors in worktrees, beside each other and among steps in the workspace. Only the real stage plays them.
import fc from "fast-check";
import { ask, type Chain, colour, file, lastEdit, roundOf, type Step, step } from "./programs";

/** Mostly one file, so that merges conflict. */
const target = fc.oneof({ weight: 2, arbitrary: fc.constant("a.txt") }, { weight: 1, arbitrary: file });
const text = fc.constantFrom("red", "blue", "green");
const kinds = (tree: string, ...names: string[]) =>
  fc.constantFrom(...names).map((kind) => ({ do: kind, tree }) as Step);

const editByAsk = (tree?: string) =>
  fc
    .tuple(ask, target, text)
    .map(([asked, name, to]): Step => ({ ...asked, task: `write ${name} ${to}`, tree }));
const edit = (tree: string) =>
  fc.oneof(
    { weight: 2, arbitrary: editByAsk(tree) },
    {
      weight: 1,
      arbitrary: fc.tuple(target, text).map(([file, what]): Step => ({ do: "put", tree, file, what })),
    },
  );
const work = (tree: string) =>
  fc.oneof(
    { weight: 2, arbitrary: edit(tree) },
    { weight: 3, arbitrary: ask.map((asked): Step => ({ ...asked, tree })) },
    { weight: 4, arbitrary: kinds(tree, "test", "test", "test", "list") },
    { weight: 1, arbitrary: colour.map((what): Step => ({ do: "compile", tree, what })) },
  );
const ending = (tree: string) =>
  kinds(tree, "merge", "merge", "resolve", "resolve", "resolve", "discard", "list");
const job = (tree: string) =>
  fc.tuple(edit(tree), fc.array(work(tree), { maxLength: 2 }), ending(tree)).map((steps) => steps.flat());

const inWorkspace = fc.oneof(step, editByAsk());
const anyStep = fc.oneof(inWorkspace, ...["p", "q"].map((tree) => fc.oneof(work(tree), ending(tree))));

/** Keeps each list in its order. */
function interleaved(lists: Step[][], picks: number[]): Step[] {
  const left = lists.map((list) => [...list]);
  return lists.flat().map((_, at) => {
    const open = left.filter((list) => list.length > 0);
    return open[picks[at % picks.length] % open.length].shift()!;
  });
}

const others = fc.array(inWorkspace, { maxLength: 2 });
const picks = fc.array(fc.nat(5), { minLength: 10, maxLength: 10 });
const steps = fc.oneof(
  fc.tuple(fc.tuple(job("p"), job("q"), others), picks).map(([lists, order]) => interleaved(lists, order)),
  fc.tuple(fc.tuple(job("p"), others), picks).map(([lists, order]) => interleaved(lists, order)),
  // One worktree, used again.
  fc.tuple(job("p"), others, job("p")).map((lists) => lists.flat()),
  fc
    .tuple(fc.tuple(job("p"), job("q")), others, picks)
    .map(([branches, rest, order]) => interleaved([[{ do: "together", branches }], rest], order)),
);

export const worktreeChain: fc.Arbitrary<Chain> = fc.record({
  steps,
  // Without a word on left-over edits, most amends would stop at their first live step in a worktree.
  rounds: fc.array(
    fc
      .tuple(
        roundOf(anyStep, fc.nat(9)),
        fc.constantFrom("undo" as const, "undo" as const, "keep" as const, undefined),
      )
      .map(([round, leftOver]) => ({ ...round, leftOver: round.leftOver ?? leftOver })),
    { minLength: 3, maxLength: 3 },
  ),
  lastEdit,
});
