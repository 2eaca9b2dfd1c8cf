import { expect, test } from "vitest";
import { mainArtifact, reportOf } from "../../extension/protocol/state/outcome";
import { cellText } from "../../extension/wording/dashboardData";
import { dashboardFile } from "../../extension/wording/dashboardFile";
import { gist } from "../../extension/wording/gist";

test("a report has its findings by severity, and drops no field", () => {
  const findings = [{ title: "a", severity: "nit" }, "b", { title: "c", severity: "critical" }];
  const report = reportOf({ reviewed: ["x"], findings, verified: true });
  expect(report.findings.map(({ headline }) => headline)).toEqual(["c", "b", "a"]);
  expect(report.rest).toEqual({ reviewed: ["x"], verified: true });
  expect(reportOf({ summary: "Fine.", findings: 3 })).toMatchObject({
    verdict: "Fine.",
    rest: { findings: 3 },
  });
  expect([{ count: 1 }, [1], "text", undefined].map(reportOf)).toEqual(Array(4).fill(undefined));
});

test("the main artifact is the primary one, or else a document before a dashboard", () => {
  const [board, notes] = [{ artifactId: "board" }, { artifactId: "notes", file: "artifacts/notes.md" }];
  expect(mainArtifact({ artifacts: [board, notes] })).toBe(notes);
  expect(mainArtifact({ artifacts: [notes, { ...board, primary: true }] }).artifactId).toBe("board");
});

test("a value on one line names its fields, and stays short however large it is", () => {
  expect(gist({ n: 12, ratio: 0.4 * 3, tags: ["a", "b"], at: { x: 1 } }, 200)).toBe(
    "n: 12 · ratio: 1.2 · tags: a, b · at: (x: 1)",
  );
  expect(gist(Array(10_000).fill({ text: "word ".repeat(1000) }), 100).length).toBeLessThan(130);
});

test("an amount has a thousands comma, and an id has none", () => {
  const fields = ["id", "issue.number", "buildId", "paid", "bytes"];
  expect(fields.map((field) => cellText(10234, field))).toEqual([
    "10234",
    "10234",
    "10234",
    "10,234",
    "10,234",
  ]);
});

test("a saved table has its latest rows, whole, and no formula", () => {
  const spec = { key: "id", columns: [{ field: "id" }, { field: "note" }] };
  const items = [
    { id: -1, note: "old" },
    { id: -1, note: 'a "b",\nc' },
    { id: 2, note: "=SUM(A1)" },
    { id: 3 },
  ];
  const state = { reports: [...items.map((item) => ({ item, artifactId: "list" })), { item: "loose" }] };
  const saved = (format) => dashboardFile(state, { artifactId: "list", kind: "table", spec }, format);
  expect(saved("csv")).toBe(`\uFEFFid,note\r\n-1,"a ""b"",\nc"\r\n2,'=SUM(A1)\r\n3,\r\n`);
  expect(JSON.parse(saved("json"))).toEqual(items);
});
