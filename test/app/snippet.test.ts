import { expect, test } from "vitest";
import { project } from "../support/project";

test("a snippet reads the workspace, logs, and leaves no run", async () => {
  const p = await project({
    "笔记.md": "",
    "s.ts": `log("looking");\nreturn [await files.glob("*.md"), run.id.slice(0, 8), args];`,
    "agents.ts": `agent();`,
    "throws.ts": `\nthrow new Error("no");`,
    "large.ts": `return "x".repeat(300_000);`,
  });
  expect((await p.dwf("eval", "s.ts", "--json")).json).toEqual({
    ok: true,
    value: [["笔记.md"], "dwfeval-", {}],
    logs: ["looking"],
  });
  const failure = (cause: string) => ({ code: 1, stderr: expect.stringContaining(cause) });
  expect(await p.dwf("eval", "agents.ts")).toMatchObject(failure("2304"));
  expect(await p.dwf("eval", "throws.ts")).toMatchObject(failure("throws.ts:2"));
  expect(await p.dwf("eval", "large.ts")).toMatchObject(failure("256 KiB"));
  expect((await p.dwf("runs", "--json")).json).toEqual([]);
});

test("its commands need approval", async () => {
  const p = await project({ "s.ts": `await world.run("node", ["-e", "fs.writeFileSync('ran', '')"]);` });
  expect(await p.dwf("eval", "s.ts")).toMatchObject({ code: 2, stderr: expect.stringContaining("node -e") });
  expect(p.exists("ran")).toBe(false);
  expect((await p.dwf("eval", "s.ts", "--yes")).code).toBe(0);
  expect(p.exists("ran")).toBe(true);
});

test.each(["for (;;);", `await world.run("node", ["-e", "setInterval(() => {}, 1000)"]);`])(
  "the time limit ends %s",
  async (code) => {
    const p = await project({ "s.ts": code });
    const ended = await p.dwf("eval", "s.ts", "--yes", "--timeout", "1");
    expect(ended).toMatchObject({ code: 1, stderr: expect.stringContaining("time limit") });
  },
);
