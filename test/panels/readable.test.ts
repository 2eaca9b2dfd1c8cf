import fs from "node:fs";
import { expect, test } from "vitest";
import { hasWords } from "../../webview-ui/graph/cardText";
import { shownView, type ViewName } from "../../webview-ui/graph/views";
import { assemble, scripts } from "../fixtures/scripts/assemble.mjs";
import { faultsOf, indexed, layOut } from "./drawing";

const filesIn = (folder: string) =>
  Object.fromEntries(
    fs
      .readdirSync(folder)
      .filter((name) => /\.(dwf\.ts|js)$/.test(name))
      .map((name) => [`${folder}/${name}`, fs.readFileSync(`${folder}/${name}`, "utf8")]),
  );

/** In each phase, four subagents take two turns each on all that the last phase made. */
const crossing = Array.from({ length: 6 }, (_, stage) => {
  const worker = (at: number) =>
    `future(async () => { const who = agent("Worker ${stage}.${at}"); return who.ask("Refine " + (await who.ask("Draft " + notes${stage}))); })`;
  return `phase("Stage ${stage}"); const notes${stage + 1} = (await Promise.all([${[0, 1, 2, 3].map(worker)}])).join();`;
});

const all: Record<string, string> = {
  ...scripts,
  ...filesIn("extension/workflows"),
  ...filesIn("test/fixtures/large"),
  // But for those that need other files.
  ...Object.fromEntries(
    Object.entries(filesIn("test/fixtures/claude/workflows")).filter(
      ([, source]) => !/agentType|workflow\(/.test(source),
    ),
  ),
  "crossing stages": `const notes0 = "";\n${crossing.join("\n")}`,
  "calls of workflows": `phase("Prepare");
    const made = await workflow("plan", { goal: "Speed it up" });
    for (const topic of ["cache", "index"]) await workflow("explain", { topic: topic + JSON.stringify(made) });`,
  "600 lines": assemble(600),
  "1,200 lines": assemble(1200),
};
const VIEWS: ViewName[] = ["causal", "control", "handoff"];
const NARROW = 430;

test.each(Object.keys(all))(
  "%s can be read as it is first shown",
  async (name) => {
    const index = indexed(all[name]);
    for (const view of VIEWS) {
      const { diagram } = shownView(index, view);
      const { tiles, links } = diagram;
      const cards = tiles.filter(({ shape }) => shape !== "terminal");
      expect(links.length / tiles.length, view).toBeLessThanOrEqual(1.5);
      const mute = cards.filter(({ shape, title, text = "" }) => !hasWords(shape === "read" ? title : text));
      expect(mute, view).toEqual([]);
      expect(
        cards.filter(({ title }) => /subagent$|^ask$/.test(title) && !name.endsWith(".js")),
        view,
      ).toEqual([]);

      const drawn = new Set(tiles.flatMap(({ sites }) => sites));
      const lost = [...index.steps.values()].filter(
        ({ siteId, kind }) => !drawn.has(siteId) && (view !== "handoff" || kind === "ask"),
      );
      expect(lost, view).toEqual([]);

      for (const paneWidth of [NARROW, 1100]) {
        const layout = await layOut(diagram, paneWidth);
        expect(faultsOf(diagram, layout), `${view} at ${paneWidth}`).toEqual([]);
        expect(layout.width, `${view} at ${paneWidth}`).toBeLessThan(paneWidth - 28);
        const cramped = [...layout.titles].filter(([, { width }]) => width < 90);
        expect(cramped, `${view} at ${paneWidth}`).toEqual([]);
      }
    }
  },
  120_000,
);

/** The arrows of a view as it is first shown, by the titles of their tiles. */
function arrows(name: string, view: ViewName) {
  const { tiles, links } = shownView(indexed(all[name]), view).diagram;
  const title = (id: string) => tiles.find((tile) => tile.id === id)!.title;
  return links.map(({ from, to, label, meaning }) => `${title(from)} → ${title(to)}: ${label ?? meaning}`);
}

const EXPERT = "extension/workflows/expert.dwf.ts";

test.each([
  [
    "plan.dwf.ts",
    "handoff",
    ["Planner → Critic: Plan", "Critic → Planner: Verdict", "Planner → Result: Plan"],
  ],
  ["review.dwf.ts", "handoff", ["Workspace → Reviewer: string[]", "Reviewer → Editor: Review"]],
  ["explain.dwf.ts", "handoff", ["Surveyor → Student: Survey", "Student → Writer: Study"]],
  ["audit.dwf.ts", "handoff", ["Workspace → Auditor: matches", "Auditor → Result: Violation[]"]],
  ["bug-hunt.dwf.ts", "handoff", ["Hunter → Confirmer: Suspect[]"]],
  ["migrate.dwf.ts", "handoff", ["Author → Worktree: edits", "Checker → Author: Check"]],
  [EXPERT, "handoff", ["worker → critic: WorkResult", "critic → worker: Review"]],
  [EXPERT, "causal", ["Execution → critic: passes its result"]],
  ["review.dwf.ts", "causal", ["Reviewer → Editor: passes its result"]],
] as const)("%s tells its story in %s", (name, view, told) => {
  expect(arrows(name, view)).toEqual(expect.arrayContaining([...told]));
});

test("a called workflow is a frame around its own phases", () => {
  const { groups } = shownView(indexed(all["calls of workflows"]), "causal").diagram;
  const frame = groups.find(({ title }) => title === "Workflow explain")!;
  expect(groups.filter(({ parent }) => parent === frame.id)).toHaveLength(3);
});

test("subagents that a loop makes one after another are not drawn as many at once", () => {
  const index = indexed(`for (const n of [1, 2]) await agent(\`Judge \${n}\`).ask("Well?");`);
  expect(shownView(index, "handoff").diagram.tiles).toMatchObject([{ loops: true, stack: undefined }]);
});

test("a helper's call that needs a failure or a condition is drawn as one that may not run", () => {
  const index = indexed(`const draft = () => agent().ask("Draft it.");
    const text = await draft().then(undefined, draft);
    if (text) await draft();
    await draft();`);
  const steps = shownView(index, "control").diagram.tiles.filter(({ shape }) => shape === "step");
  expect(steps.map(({ maybe }) => maybe)).toEqual([false, true, true, false]);
});

test("the Expert's workers are many, and its rounds are a frame", () => {
  const index = indexed(all[EXPERT]);
  expect(
    shownView(index, "handoff").diagram.tiles.find(({ title }) => title === "worker")!.stack,
  ).toBeDefined();
  const { groups, tiles, links } = shownView(index, "control").diagram;
  const rounds = groups.find(({ title }) => title === "While round <= maxCriticRounds")!;
  const inside = [...tiles, ...groups].filter(({ parent }) => parent === rounds.id);
  expect(inside.map(({ title }) => title)).toEqual(["Execution", "Final critic"]);
  expect(links.filter(({ meaning }) => meaning === "next round")).toEqual([]);
});
