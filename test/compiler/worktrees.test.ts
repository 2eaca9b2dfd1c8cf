import { expect, test } from "vitest";
import { graphText } from "../../extension/wording/graphText";
import { compile } from "../../language-server/compiler";

const errorsIn = (source) =>
  compile({ source }).check.diagnostics.flatMap(({ code, severity }) => (severity === "error" ? code : []));

test("a worktree's commands are approved, and its steps share a lane, through helpers too", () => {
  const { check } = compile({
    source: `const check = (tree: Worktree) => tree.run("npm", ["test"]);
      const tree = worktree("fix");
      await agent("fixer", { worktree: tree }).ask("Fix it");
      if ((await check(tree)).exitCode === 0) await tree.merge();
      await world.run("ls");`,
  });
  expect(check.commands.map(({ program, inWorktree }) => [program, inWorktree])).toEqual([
    ["npm", true],
    ["ls", undefined],
  ]);
  expect(graphText(check.graphs, "causal")).toEqual(
    expect.arrayContaining(['lane worktree#1 "fix" worktree', 'lane actor#1 "fixer" in=worktree#1']),
  );
  expect(check.graphs.causal.steps.map(({ label, lane }) => `${label} ${lane}`).sort()).toEqual([
    "fixer actor#1",
    "merge worktree#1",
    "run ls workspace",
    "run npm worktree#1",
  ]);
});

test.each([
  [`await worktree("a").run(String(args.program));`, [9003]],
  [`const { merge } = worktree("a");`, [9001]],
  [`const copy = { ...worktree("a") };`, [9001]],
  [`const hidden: { run: typeof world.run } = worktree("a");`, [9001]],
  [`const posing: typeof world = worktree("a");`, [9001]],
  [`worktree("a"); worktree("a");`, [9005]],
  [`for (const _ of [1, 2]) worktree("a");`, [9006]],
  [`const worktree = 1; interface Worktree { own: 1 } const mine: Worktree = { own: worktree };`, []],
  [`const persona: AgentPersona = { system: "s" }; const any: unknown = persona;`, []],
])("%s gives %j", (source, codes) => expect(errorsIn(source)).toEqual(codes));
