import { expect, test } from "vitest";
import { call, say } from "../support/modelServer";
import { project } from "../support/project";

const attachedIn = ({ text }) =>
  [...text.matchAll(/<attached path="(.+?)">/g)].map(([, path]) => path).join();

test("a path is followed from its `${…}` into the instructions, however they are put together", async () => {
  const files = { "a.ts": "1", "a.tsx": "2", "b c.ts": "3" };
  const p = await project(files, (request) => say(attachedIn(request) || "none"));
  const run = await p.run(
    [
      'const [a, ax, b] = ["a.ts", "a.tsx", "b c.ts"];',
      "const about = (path: string) => `Review ${path}.`;",
      "const early = about(b);",
      "for (let n = 0; n < 50; n++) log(`step ${String(n)}`);",
      "const ask = (text: string) => agent().ask(text);",
      "return await Promise.all([",
      '  ask(`评审${a}和${b}` + " now"), ask(early), ask(`First. ${about(a)}`), ask([`See ${a}`, "then"].join(" ")),',
      '  ask(`See ${ax}`), ask(`See ${[a, b].join(", ")}`), ask("Read a.ts"), ask(`See old/${a}`),',
      "  agent().ask(`See ${a}`, { files: [b] }),",
      "]);",
    ].join("\n"),
  );
  expect(run.settlement.value).toEqual([
    "a.ts,b c.ts",
    "b c.ts",
    "a.ts",
    "a.ts",
    "a.tsx",
    "none",
    "none",
    "none",
    "b c.ts",
  ]);
});

test("an answer is reused only while its attachments and its folders' instructions stand", async () => {
  const p = await project({ "p/a.ts": "A line.\n".repeat(1500), "q/b.ts": "b" });
  const script = (path) => `await agent("r").ask("Review.", { files: ["${path}"] });`;
  const paid = async (running) => {
    p.server.requests.length = 0;
    const ended = await running();
    expect(ended.code, ended.stderr).toBe(0);
    runId = ended.runId;
    return p.server.requests.length;
  };
  let runId;
  const [run, amend] = [
    () => p.run(script("p/a.ts")),
    () => p.dwf("amend", runId, p.write("flow.dwf.ts", `${script("p/a.ts")} // ${runId}`), "--yes", "--json"),
  ];
  expect([await paid(run), await paid(amend), await paid(run)]).toEqual([1, 0, 0]);
  p.write("p/CLAUDE.md", "A rule.");
  expect(await paid(amend)).toBe(1);
  p.write(".github/copilot-instructions.md", "Another.");
  expect([await paid(amend), await paid(() => p.run(script("q/b.ts")))]).toEqual([1, 1]);
});

test("an ask that saw a diff is carried over past the run's later edits, but not past anyone else's", async () => {
  const p = await project({ a: "1\n", b: "1\n" }, ({ tag, results }) => {
    if (results.length > 0) return say("done");
    return tag === "look"
      ? call("git_diff", {})
      : call("edit_file", { path: "a", oldText: "1", newText: "2" });
  });
  const script = 'await agent("x").ask("<<look>>"); await agent("y").ask("<<edit>>");';
  const amend = async ({ runId }, comment) => {
    p.server.requests.length = 0;
    return p.dwf("amend", runId, p.write("flow.dwf.ts", `${script} // ${comment}`), "--yes", "--json");
  };
  const second = await amend(await p.run(script), "again");
  expect([second.code, p.server.tags()]).toEqual([0, []]);
  p.write("b", "mine\n");
  await amend(second, "and again");
  expect(p.server.tags()).toContain("look");
});

test("bad options end the run with their cause", async () => {
  const p = await project();
  const { settlement } = await p.run('await agent().ask("go", { timeoutMs: -1 });');
  expect(settlement.error).toMatchObject({
    line: 1,
    message: expect.stringContaining("timeoutMs must be a number above 0"),
  });
});

test("a budget finishes the items that have begun, after a resume too", async () => {
  const p = await project();
  const script = `await Promise.all(Array.from({ length: 20 }, async (_, n) => {
    await agent("author " + n).ask("<<write " + n + ">>");
    await agent("checker " + n).ask("<<check " + n + ">>");
  }));`;
  const { runId } = await p.run(script, "--max-requests", "3", "--concurrency", "1");
  await p.resume(runId, "--max-requests", "6");
  expect(p.server.tags().join()).toBe("write 0,check 0,write 1,check 1,write 2,check 2");
});
