import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { never, say } from "../../support/modelServer";
import { CODE_OF, rig } from "./rig";

const TABLE = `{ columns: [{ field: "a" }] }`;
const manyIds = (count: number) =>
  Array.from({ length: count }, (_, n) => `await artifact.markdown("m${n}", "x");`).join("\n");

test("artifacts are copied at once, with versions that a resume does not repeat", async () => {
  const { begin, asked, server, write, runs, resumeToEnd } = await rig({ "data.json": "[1]" }, never);
  const run = await begin(`
    const refs = [await artifact.file("data", "data.json", { title: "Data", primary: true })];
    await agent("a").ask("<<wait>>");
    refs.push(await artifact.file("data", "data.json", { contentType: "text/plain" }));
    void artifact.markdown("notes", "# 笔记");
    return refs;`);
  await asked("wait");
  await run.stop();
  write("data.json", "[2]");
  server.model = () => say("ok");
  const { value, artifacts } = await resumeToEnd(run.runId);
  expect(value).toEqual([1, 2].map((version) => ({ id: "data", version })));
  expect(artifacts).toMatchObject([
    { artifactId: "data", version: 1, title: "Data", primary: true, contentType: "application/json" },
    { artifactId: "data", version: 2, primary: true, contentType: "text/plain" },
    { artifactId: "notes", version: 1, contentType: "text/markdown" },
  ]);
  const stored = artifacts.map(({ file }) =>
    fs.readFileSync(path.join(runs.folderOf(run.runId), file!), "utf8"),
  );
  expect(stored).toEqual(["[1]", "[2]", "# 笔记"]);
});

test("a file or Markdown artifact's failures are catchable", async () => {
  const { finish, write } = await rig();
  write("big.bin", Buffer.alloc(20 * 2 ** 20 + 1));
  const { value } = await finish(`${CODE_OF}
    const primary = args.absent === undefined;
    for (let n = 0; n < 16; n++) await artifact.markdown("full", "x".repeat(256 * 1024), { primary });
    const codes = [
      await codeOf(artifact.file("f", "absent.txt")),
      await codeOf(artifact.file("f", "../outside.txt")),
      await codeOf(artifact.file("f", "big.bin")),
      await codeOf(artifact.markdown("m", "中".repeat(90000))),
      await codeOf(artifact.markdown("m", "x", { title: "t".repeat(121) })),
      await codeOf(artifact.markdown("full", "x")),
      await codeOf(artifact.markdown("m", "x", { primary })),
    ];
    ${manyIds(31)}
    return [...codes, await codeOf(artifact.markdown("extra", "x"))];`);
  const problems =
    "SourceMissing PathOutsideWorkspace TooLarge TooLarge TooLarge VersionCapExceeded PrimaryConflict CapExceeded";
  expect(value).toEqual(problems.split(" ").map((problem) => `Artifact${problem}`));
});

test("a store that cannot take an artifact is a catchable error", async () => {
  const { begin, runs, asked, server } = await rig();
  let answer = () => {};
  server.model = () => new Promise((resolve) => (answer = () => resolve(say("ok"))));
  const run = await begin(
    `${CODE_OF} await agent("a").ask("<<wait>>"); return await codeOf(artifact.markdown("m", "x"));`,
  );
  await asked("wait");
  fs.writeFileSync(path.join(runs.folderOf(run.runId), "artifacts"), "a file in the folder's place");
  answer();
  expect((await run.settled).value).toBe("ArtifactStoreUnavailable");
});

test("the four dashboards keep their specs and their tagged reports", async () => {
  const { artifacts, reports } = await (
    await rig()
  ).finish(`
    function declare() { artifact.table("table", ${TABLE}); }
    declare(); declare();
    artifact.chart("chart", { x: { field: "a" }, y: [{ field: "b.c", unit: "ms" }], scale: "log" });
    artifact.metrics("metrics", { metrics: [{ field: "a" }], title: "Now" });
    artifact.board("board", { key: "a", status: "s", columns: ["todo"] });
    report({ a: 1 }, "table"); report({ a: 1 }, "table"); report({ a: 2 }, "board"); report(null);`);
  expect(artifacts.map(({ artifactId, kind, version }) => [artifactId, kind, version])).toEqual(
    ["table", "chart", "metrics", "board"].map((kind) => [kind, kind, 1]),
  );
  expect(artifacts[1].spec).toEqual({ x: { field: "a" }, y: [{ field: "b.c", unit: "ms" }], scale: "log" });
  expect(reports).toEqual([
    { item: { a: 1 }, artifactId: "table" },
    { item: { a: 1 }, artifactId: "table" },
    { item: { a: 2 }, artifactId: "board" },
    { item: null },
  ]);
});

test.each([
  ["ArtifactSpecInvalid", `artifact.table("t", { columns: [] });`],
  ["ArtifactSpecInvalid", `artifact.table("t", { columns: [{ field: "a".repeat(9000) }] });`],
  [
    "ArtifactRedeclared",
    `artifact.table("t", ${TABLE}); artifact.table("t", { columns: [{ field: "b" }] });`,
  ],
  ["ArtifactUndeclared", `report(1, "t"); artifact.table("t", ${TABLE});`],
  ["ArtifactCapExceeded", `${manyIds(32)} artifact.table("t", ${TABLE});`],
  [
    "ArtifactPrimaryConflict",
    `const primary = !args.x; await artifact.markdown("m", "x", { primary }); artifact.table("t", { ...${TABLE}, primary });`,
  ],
  ["ReportCapExceeded", `report("x".repeat(2 ** 20));`],
])("%s ends the run, past any catch (%#)", async (code, statements) => {
  const state = await (await rig()).finish(`try { ${statements} } catch {}\nreturn 1;`);
  expect(state).toMatchObject({ status: "errored", error: { code } });
});

test("reports up to the cap are all kept, and one more ends the run", async () => {
  const { error, reports } = await (await rig()).finish(`for (let n = 0; ; n++) report(n);`);
  expect([error?.code, reports.length, reports.at(-1)?.item]).toEqual(["ReportCapExceeded", 65_536, 65_535]);
});
