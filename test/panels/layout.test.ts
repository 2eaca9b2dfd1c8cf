import fc from "fast-check";
import { expect, test } from "vitest";
import { fold, tidy } from "../../webview-ui/graph/diagram";
import { movedTo } from "../../webview-ui/graph/movedLines";
import { thinned, withExitsBundled, withLinksOf } from "../../webview-ui/graph/simplify";
import { shownView, VIEWS } from "../../webview-ui/graph/views";
import { framed } from "../../webview-ui/graph/views/frames";
import { faultsOf, indexed, layOut } from "./drawing";

test("a subagent keeps one lane through its phases, and a narrow pane has one column", async () => {
  const source = `const planner = agent("Planner");
phase("Draft");
const draft = await planner.ask("Draft");
phase("Check");
const notes = await agent("Critic").ask(draft);
const more = await agent("Tester").ask(notes);
phase("Revise");
return await planner.ask(more);`;
  const diagram = VIEWS.causal(indexed(source));
  expect(diagram.lanes!.map(({ title }) => title)).toEqual(["Planner", "Critic", "Tester"]);
  const columnsAt = async (paneWidth: number) => {
    const { boxes } = await layOut(diagram, paneWidth);
    const lefts = diagram.tiles.map(({ id }) => boxes.get(id)!.x);
    return lefts.map((left) => [...new Set(lefts)].indexOf(left));
  };
  expect(await columnsAt(800)).toEqual([0, 1, 2, 0]);
  expect(await columnsAt(300)).toEqual([0, 0, 0, 0]);
});

test("the members of a small fan-out stand in order", async () => {
  const source = `phase("Look");
const notes = await agent("Scout").ask("Look");
phase("Judge");
return await Promise.all([1, 2, 3].map((n) => agent(\`Judge \${n}\`).ask(notes)));`;
  const diagram = VIEWS.handoff(indexed(source));
  const { boxes } = await layOut(diagram, 800);
  const place = (id: string) => boxes.get(id)!.y * 10_000 + boxes.get(id)!.x;
  const judges = diagram.tiles.slice(1, 4).sort((a, b) => place(a.id) - place(b.id));
  expect(judges.map(({ title }) => title)).toEqual(["Judge 1", "Judge 2", "Judge 3"]);
});

test("a called workflow, a loop and a phase that is come back to each get a frame", () => {
  const regions = [
    { id: "loop#1", kind: "loop", label: "more" },
    { id: "workflow#1", kind: "workflow", label: "audit" },
  ];
  const places = [["a"], ["b", "loop#1"], ["c", "loop#1"], ["a", "workflow#1"]];
  const placed = places.map(([phase, region], at) => ({ phase, region, tile: { id: `${at}` } }));
  const { groups } = framed(
    placed,
    regions,
    [..."abc"].map((id) => ({ id, name: id.toUpperCase() })),
  );
  expect(groups.map(({ title, parent }) => [title, parent])).toEqual([
    ["A", undefined],
    ["While more", undefined],
    ["B", "loop#1"],
    ["C", "loop#1"],
    ["A, continued", undefined],
    ["Workflow audit", "phase:a:2"],
  ]);
});

test("what is held back shows when a step is selected, or when everything is asked for", () => {
  const asks = [..."abcdef"].map(
    (name, at) => `const ${name} = await agent("${name}").ask("Use " + [${[..."abcdef".slice(0, at)]}]);`,
  );
  const index = indexed(asks.join("\n"));
  const { diagram } = shownView(index, "causal");
  expect([diagram.links.length, diagram.heldBack.length]).toEqual([9, 6]);
  expect(withLinksOf(diagram, "ask#6").links.filter(({ to }) => to === "ask#6")).toHaveLength(5);
  expect(shownView(index, "causal", { everything: true }).diagram.links).toHaveLength(15);
});

test("while a script has an error, a card leads to where its line now is", () => {
  const source = `phase("One");\nawait agent("a").ask("First");\n\nawait agent("b").ask("Second");\n`;
  const broken = `const half =\n\n${source.replace("\n\n", "\nif (\n\n\n")}`;
  const index = movedTo(indexed(source), broken);
  for (const view of Object.values(VIEWS)) {
    const lines = view(index)
      .tiles.filter(({ shape }) => shape === "step")
      .map(({ range }) => range.line);
    expect(lines).toEqual([4, 8]);
  }
  expect(index.sites.get("ask#2").line).toBe(8);
});

test("however steps are linked, no arrow crosses a text and every tile is in its lane and frames", async () => {
  const places = fc.array(fc.tuple(fc.nat(3), fc.nat(2), fc.nat(3)), {
    minLength: 1,
    maxLength: 14,
    size: "max",
  });
  const ends = fc.array(fc.tuple(fc.nat(13), fc.nat(13)), { maxLength: 30, size: "max" });
  const named = (prefix, count) =>
    Array.from({ length: count }, (_, at) => ({ id: prefix + at, name: "A phase", title: "", icon: "" }));
  const regions = [
    { id: "loop1", kind: "loop" },
    { id: "loop2", kind: "loop", parent: "loop1" },
  ];
  const property = fc.asyncProperty(places, ends, fc.nat(1200), async (places, ends, paneWidth) => {
    const placed = places.map(([phase, loop, lane], at) => ({
      phase: `phase${phase}`,
      region: `loop${loop}`,
      tile: {
        id: `${at}`,
        shape: ["read", "step", "terminal"][at % 3],
        lane: `lane${lane}`,
        title: "",
        sites: [],
        steps: [],
      },
    }));
    const diagram = tidy({
      ...framed(placed, regions, named("phase", 3)),
      lanes: named("lane", 4),
      links: ends.map(([from, to]) => ({
        from: `${from}`,
        to: `${to}`,
        style: from % 2 ? "data" : "order",
        meaning: "",
        label: to % 3 ? undefined : `a label for ${from}`,
      })),
    });
    for (const each of [diagram, thinned(withExitsBundled(fold(diagram, ["phase:phase1"])))])
      expect(faultsOf(each, await layOut(each, paneWidth))).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
