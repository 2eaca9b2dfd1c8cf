import { expect, test } from "vitest";
import { project } from "../support/project";

const SCRIPT = `const base = 20;
const first = await hole<number>("first", "A number");
const second = await hole<{ ok: boolean }>("second");
return [first, second, await files.read("after.txt")];`;

test("a code fill is checked and approved, a value is checked, and a resume keeps both", async () => {
  const p = await project({ "after.txt": "after" });
  const running = p.startRun(SCRIPT);
  const { holeId } = await running.event("hole-reached");
  const { runId } = running;
  const fill = (hole: string, file: string, text: string, ...flags: string[]) =>
    p.dwf("fill", runId, hole, p.write(file, text), ...flags);
  const refused = (code: number, cause: string) => ({ code, stderr: expect.stringContaining(cause) });

  expect(await fill("second", "v.json", "{}")).toMatchObject(refused(2, "hole_not_waiting"));
  expect(await fill(holeId, "f.ts", `return "text";`, "-y")).toMatchObject(refused(1, "with the fill"));
  expect(await fill(holeId, "f.ts", `return 1; }); (async () => {`, "-y")).toMatchObject(
    refused(2, "closes nothing"),
  );
  expect(await fill(holeId, "f.ts", "// Later.\r\n", "-y")).toMatchObject(refused(2, "fill_unchanged"));
  const code = `\uFEFFconst { exitCode } = await world.run("git", ["status"]);\r\nreturn base + 1 + exitCode;`;
  const unapproved = await fill(holeId, "f.ts", code);
  expect(unapproved).toMatchObject(refused(2, "--yes"));
  expect(unapproved.stdout).toMatch(/New commands +git status/);
  expect((await fill(holeId, "f.ts", code, "-y")).code).toBe(0);

  await running.event("hole-reached", ({ name }) => name === "second");
  await running.kill("SIGINT");
  expect(await fill("second", "v.json", "{}")).toMatchObject(refused(2, "resume it first"));
  const resumed = p.start("resume", runId, "--yes", "--json");
  expect((await resumed.event("hole-reached")).name).toBe("second");
  expect(await fill("second", "v.json", "{ok}")).toMatchObject(refused(2, "not JSON"));
  expect(await fill("second", "v.json", `{"ok": 1}`)).toMatchObject(refused(2, "$.ok: expected boolean"));
  expect((await fill("second", "v.json", `{"ok": true}`)).code).toBe(0);
  expect((await resumed.ended).settlement.value).toEqual([21, { ok: true }, "after"]);
});

test("with no terminal, code that adds no command needs no --yes", async () => {
  const p = await project();
  const running = p.startRun(`return await hole<number>("first");`);
  await running.event("hole-reached");
  expect((await p.dwf("fill", running.runId, "first", p.write("f.ts", "return 7;"))).code).toBe(0);
  expect((await running.ended).settlement.value).toBe(7);
});
