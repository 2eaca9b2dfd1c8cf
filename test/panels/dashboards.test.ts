import { expect, test } from "vitest";
import {
  boardColumns,
  chartData,
  latestByKey,
  latestValue,
  reader,
} from "../../extension/wording/dashboardData";

import { taskDiagram } from "../../webview-ui/dashboards/taskDiagram";

test("a dot path reads own members only", () => {
  expect(reader("a.1.b")({ a: [0, { b: 2 }] })).toBe(2);
  expect(reader("a.constructor")({ a: {} })).toBeUndefined();
  expect(reader("a.b")(null)).toBeUndefined();
});

test("an equal key replaces its row in place, and rows with no key all stay", () => {
  const rows = latestByKey([{ id: 1, n: 1 }, { n: 2 }, { id: "1", n: 3 }, { n: 4 }, { id: 1, n: 5 }], "id");
  expect(rows.map(reader("n"))).toEqual([5, 2, 3, 4]);
});

test("a tile keeps the last value that it was given, zero included", () => {
  expect(latestValue([{ a: 5 }, { a: 0 }, { b: 1 }], { field: "a" })).toBe(0);
});

test("a card moves with its status, and an unlisted status goes last", () => {
  const items = [{ id: "a", at: "open" }, { id: "b", at: "odd" }, { id: "a", at: "done" }, { id: "c" }];
  const columns = boardColumns({ key: "id", status: "at", columns: ["open", "done"] }, items);
  expect(columns.map(({ name, cards }) => `${name}: ${cards.map(reader("id"))}`)).toEqual([
    "open: ",
    "done: a",
    "other: b,c",
  ]);
});

test("a chart sorts by x, leaves gaps for what it cannot plot, and takes the first baseline", () => {
  const spec = { x: { field: "x" }, y: { field: "y" }, scale: "log", baseline: { field: "base" } } as const;
  const items = [
    { x: 3, y: 0 },
    { y: 9, base: 4 },
    { x: 1, y: 2, base: 7 },
    { x: 2, y: "n/a" },
  ];
  expect(chartData(spec, items)).toEqual({ xs: [1, 2, 3], series: [[2, null, null]], baseline: 4 });
  expect(
    chartData(spec, [
      { x: "b", y: 1 },
      { x: "a", y: 2 },
    ]),
  ).toEqual({ xs: [0, 1], categories: ["b", "a"], series: [[1, 2]] });
});

test("a task graph keeps each task's latest state, and links only tasks that exist", () => {
  const { diagram, counts } = taskDiagram(
    { key: "id", dependsOn: "needs", status: "at", label: "title", group: "area" },
    [
      { id: "a", at: "running", area: "core" },
      { id: "b", at: "thinking", title: "Build", needs: ["a", "later", "b"] },
      { id: "a", at: "Done", area: "core" },
      { at: "done" },
    ],
  );
  expect(diagram.tiles.map(({ title, text, id }) => [title, text, counts[id]?.completed])).toEqual([
    ["a", "Done", 1],
    ["Build", "thinking", undefined],
  ]);
  expect(diagram.links).toMatchObject([{ from: diagram.tiles[0]!.id, to: diagram.tiles[1]!.id }]);
  expect(diagram.groups).toMatchObject([{ title: "core" }]);
});
