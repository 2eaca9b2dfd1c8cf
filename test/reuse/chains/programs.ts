// A generated workflow is a list of steps, which one script carries out. So thousands need one compilation.
import fc from "fast-check";

export const FILES = ["a.txt", "b.txt", "c.txt"];

export type Step =
  /** `task` is `read F`, `search red`, `write F COLOUR`, `test` or `vote`. A `who` of "" is unnamed. */
  | { do: "ask"; who: string; task: string; quoting: boolean; typed: boolean; tree?: string }
  /** In a worktree. After a conflict, `resolve` mends the files and merges again. */
  | { do: "test" | "list" | "merge" | "resolve" | "discard"; tree: string }
  | { do: "put"; tree: string; file: string; what: string }
  | { do: "compile"; tree: string; what: string }
  | { do: "read"; file: string }
  | { do: "grep" | "changed" | "check" | "recheck" | "format" | "flaky" | "question" | "throw" }
  | { do: "build" | "publish"; what: string }
  /** A writer for each file that a search finds. */
  | { do: "migrate" }
  | { do: "together"; branches: Step[][] };

export const SCRIPT_BODY = `
const team = new Map<string, Agent>();
const trees = new Map<string, Worktree>();
const treeOf = (name: string) => trees.get(name) ?? trees.set(name, worktree(name)).get(name)!;
const hire = (who?: string, tree?: string) => (tree ? agent(who, { worktree: treeOf(tree) }) : agent(who));
const subagent = (who: string, tree?: string) => (who ? (team.get(who) ?? team.set(who, hire(who, tree)).get(who)!) : hire(undefined, tree));
const toolIn = async (tree: string, words: string[]) => (await treeOf(tree).run("sh", ["tools.sh", ...words], { repeatable: true })).stdout;
const results: string[] = [];
let migrations = 0;
async function ask(who: string, task: string, typed: boolean, tree = ""): Promise<string> {
  const asked = subagent(who && who + tree, tree);
  const answer = typed ? (await asked.ask<{ text: string }>(task)).text : await asked.ask(task);
  return JSON.parse(answer).saw;
}
async function carryOut(step: any, last: string): Promise<string> {
  switch (step.do) {
    case "ask": return ask(step.who, "<<" + step.task + ">>" + (step.quoting ? last : ""), step.typed, step.tree);
    case "test": return toolIn(step.tree, ["check"]);
    case "put": return toolIn(step.tree, ["put", step.file, step.what]);
    case "compile": return toolIn(step.tree, ["build", step.what]);
    case "list": return (await treeOf(step.tree).changedFiles()).join();
    case "discard": await treeOf(step.tree).discard(); return "";
    case "merge": return (await treeOf(step.tree).merge()).conflicts.join();
    case "resolve": {
      const { conflicts } = await treeOf(step.tree).merge();
      for (const path of conflicts) await toolIn(step.tree, ["put", path, "both"]);
      return conflicts.length === 0 ? "" : carryOut({ ...step, do: "merge" }, last);
    }
    case "read": return files.read(step.file);
    case "grep": return (await files.grep("red", "*.txt")).map((match) => match.path).join();
    case "changed": return (await git.changedFiles()).filter((path) => path.endsWith(".txt")).join();
    case "check": return (await world.run("sh", ["tools.sh", "check"])).stdout.split("@")[0];
    case "recheck": return (await world.run("sh", ["tools.sh", "check", "again"], { repeatable: true })).stdout.split("@")[0];
    case "format": return (await world.run("sh", ["tools.sh", "format"], { repeatable: true })).stdout;
    case "flaky": return "" + (await world.run("sh", ["tools.sh", "flaky"], { repeatable: true })).exitCode;
    case "build": return (await world.run("sh", ["tools.sh", "build", step.what], { repeatable: true })).stdout;
    case "publish": return (await world.run("env", ["sh", "tools.sh", "publish", step.what || last])).stdout;
    case "question": return (await askUser("Go on?")).split("@")[0];
    case "migrate": {
      const [found, round] = [await files.grep("red", "*.txt"), migrations++];
      return (await Promise.all(found.map(({ path }) => ask(round + path, "<<write " + path + " green>>", false)))).join();
    }
    case "together": {
      const outcomes: string[] = [];
      if (!args.inTurn) return (await Promise.all(step.branches.map((branch: any[]) => all(branch, last)))).join();
      for (const branch of step.branches) outcomes.push(await all(branch, last));
      return outcomes.join();
    }
    default: throw new Error("The script ends early.");
  }
}
async function all(steps: any[], last: string): Promise<string> {
  for (const step of steps) results.push((last = await carryOut(step, last)));
  return last;
}
await all((args.steps ?? written) as any[], "");
return results;`;

/** The steps are either in the script's text or in its args. */
export const scriptOf = (written: Step[]) => `/* zcode-workflow
description: Generated steps
args:
  steps: { type: json }
  inTurn: { type: boolean }
*/
const written: any[] = ${JSON.stringify(written)};${SCRIPT_BODY}`;

export const file = fc.constantFrom(...FILES);
export const colour = fc.constantFrom("red", "blue");
const rarely = fc.constantFrom(false, false, false, true);
const task = fc.oneof(
  { weight: 3, arbitrary: file.map((name) => `read ${name}`) },
  { weight: 4, arbitrary: fc.tuple(file, colour).map(([name, to]) => `write ${name} ${to}`) },
  { weight: 3, arbitrary: fc.constantFrom("search red", "test", "vote") },
);
const plain = (...kinds: string[]) => fc.constantFrom(...kinds).map((kind) => ({ do: kind }) as Step);
export const ask = fc.record({
  do: fc.constant("ask" as const),
  who: fc.constantFrom("", "", "x", "y"),
  task,
  quoting: rarely,
  typed: rarely,
});
const branchStep: fc.Arbitrary<Step> = fc.oneof(
  { weight: 6, arbitrary: ask },
  { weight: 1, arbitrary: fc.record({ do: fc.constant("read" as const), file }) },
  { weight: 2, arbitrary: plain("grep", "changed", "check", "recheck") },
);
export const step: fc.Arbitrary<Step> = fc.oneof(
  { weight: 10, arbitrary: branchStep },
  { weight: 3, arbitrary: plain("format", "flaky", "question", "question", "migrate", "check") },
  { weight: 1, arbitrary: fc.record({ do: fc.constant("build" as const), what: colour }) },
  {
    weight: 2,
    arbitrary: fc.record({ do: fc.constant("publish" as const), what: fc.constantFrom("", "", "v1") }),
  },
  {
    weight: 2,
    arbitrary: fc.record({
      do: fc.constant("together" as const),
      branches: fc.array(fc.array(branchStep, { minLength: 1, maxLength: 2 }), {
        minLength: 2,
        maxLength: 3,
      }),
    }),
  },
);

const scriptChange = (step: fc.Arbitrary<Step>, index: fc.Arbitrary<number>) =>
  fc.oneof(
    { weight: 3, arbitrary: fc.record({ insert: step, at: index }) },
    { weight: 5, arbitrary: fc.record({ remove: index }) },
    { weight: 2, arbitrary: fc.record({ swap: index }) },
    { weight: 2, arbitrary: fc.record({ reword: index, task }) },
    { weight: 3, arbitrary: fc.record({ goBack: fc.nat(2) }) },
  );
const seldom = <Value>(arbitrary: fc.Arbitrary<Value>, times = 6) =>
  fc.tuple(fc.nat(times - 1), arbitrary).map(([roll, value]) => (roll === 1 ? value : undefined));

/** `step` may be put into the script, at any `index`. */
export const roundOf = (step: fc.Arbitrary<Step>, index: fc.Arbitrary<number>) =>
  fc.record({
    changes: fc.array(scriptChange(step, index), { maxLength: 2 }),
    edit: seldom(fc.tuple(file, fc.constantFrom("red", "mine", "red mine")), 3),
    commit: seldom(fc.constant(true), 6),
    install: seldom(fc.constant(true)),
    instructions: seldom(colour, 20),
    model: seldom(fc.constant("other"), 10),
    /** The run throws before this step, or is stopped at this request and perhaps resumed. */
    throwAt: seldom(index, 5),
    stopAt: seldom(fc.nat(3), 6),
    resume: fc.boolean(),
    commands: fc.constantFrom(undefined, "run" as const, "run" as const, "keep" as const),
    leftOver: seldom(fc.constantFrom("undo" as const, "undo" as const, "keep" as const), 2),
    deletesOlder: rarely,
  });

const round = roundOf(step, fc.nat(5));

/** Checks, edits and publishes, as a release does. By chance these would seldom meet. */
const write = (to: string): Step => ({
  do: "ask",
  who: "",
  task: `write a.txt ${to}`,
  quoting: false,
  typed: false,
});
const release = fc.subarray<Step>(
  [
    { do: "build", what: "red" },
    { do: "changed" },
    { do: "check" },
    write("red"),
    write("blue"),
    { do: "publish", what: "" },
  ],
  { minLength: 4 },
);

const rounds = (count: number) => fc.array(round, { minLength: count, maxLength: count });
/** A person's edit between the last amend and a plain run. */
export const lastEdit = seldom(file, 2);

const sameEdit = { ...write("blue"), who: "x" };

/** The first amend takes the edit out from between a check and a publish, and may put another step there. */
const leavingAnEdit = fc.record({
  steps: fc.constant<Step[]>([{ do: "check" }, write("blue"), { do: "publish", what: "" }]),
  rounds: fc
    .tuple(
      round,
      fc.option(
        fc.oneof(
          branchStep,
          fc.constantFrom(sameEdit, {
            do: "together" as const,
            branches: [[sameEdit], [{ do: "publish" as const, what: "v1" }]],
          }),
        ),
        { freq: 3 },
      ),
      rounds(2),
    )
    .map(([first, insert, others]) => [
      {
        ...first,
        commands: "run" as const,
        changes: [{ remove: 1 }, ...(insert ? [{ insert, at: 1 }] : [])],
      },
      ...others,
    ]),
  lastEdit,
});

export const chain = fc.oneof(
  {
    weight: 12,
    arbitrary: fc.record({
      steps: fc.array(step, { minLength: 2, maxLength: 5 }),
      rounds: rounds(3),
      lastEdit,
    }),
  },
  { weight: 5, arbitrary: fc.record({ steps: release, rounds: rounds(3), lastEdit }) },
  { weight: 2, arbitrary: leavingAnEdit },
);

export type Chain = typeof chain extends fc.Arbitrary<infer Value> ? Value : never;
export type Round = Chain["rounds"][number];

export function changed(versions: Step[][], changes: Round["changes"]): Step[] {
  let steps = [...versions.at(-1)!];
  for (const change of changes) {
    const at = (place: number) => place % Math.max(1, steps.length);
    if ("insert" in change) steps.splice(change.at % (steps.length + 1), 0, change.insert);
    else if ("remove" in change) steps.splice(at(change.remove), 1);
    else if ("swap" in change) steps.unshift(...steps.splice(at(change.swap), 1));
    else if ("goBack" in change) steps = [...versions[change.goBack % versions.length]];
    else {
      const old = steps[at(change.reword)];
      if (old?.do === "ask")
        steps[at(change.reword)] = {
          ...old,
          task: change.task,
          typed: old.typed !== (old.task === change.task),
        };
    }
  }
  return steps;
}
