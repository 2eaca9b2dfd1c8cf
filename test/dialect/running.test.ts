import { expect, test } from "vitest";
import { call, say, steps, submit } from "../support/modelServer";
import { type Dwf, project, type Project } from "../support/project";

const META = `export const meta = { name: "w", description: "A workflow" }\n`;
const run = (p: Project, ...flags: string[]) => p.dwf("run", "w.js", "--yes", "--json", ...flags);
const valueOf = (dwf: Dwf) => (dwf.settlement.status === "completed" ? dwf.settlement.value : dwf.settlement);

test("equal labels resume, and are then reused by the cache and by an amend", async () => {
  const script = `${META}return await pipeline(["a", "b", "c"],
    (item) => agent("<<" + item + ">>", { label: "same", schema: { type: "object", properties: { [item]: { type: "number" } } } }),
    (found, item) => agent("<<check>> " + found[item], { label: "same" }))`;
  const p = await project({ "w.js": script }, ({ tag }) =>
    tag === "check" ? say("ok") : submit({ [tag!]: tag!.charCodeAt(0) }),
  );
  const first = await run(p, "--max-requests", "4");
  expect(valueOf(await p.resume(first.runId, "--max-requests", "9"))).toEqual(["ok", "ok", "ok"]);
  expect(p.server.requests).toHaveLength(6);
  await run(p, "--fresh");
  expect(valueOf(await run(p))).toEqual(["ok", "ok", "ok"]);
  expect(p.server.requests).toHaveLength(12);
  p.write("w.js", script.replace('"c"]', '"c", "d"]'));
  expect(valueOf(await p.dwf("amend", first.runId, "w.js", "--fresh", "--yes", "--json"))).toHaveLength(4);
  expect(p.server.requests).toHaveLength(14);
});

test("a script may group its results and print them as a table, on any Node", async () => {
  const script = `${META}const byLevel = Object.groupBy([1, "1", "__proto__"], (level) => level)
    console.table(byLevel)
    return [Object.entries(byLevel), [...Map.groupBy("abc", (_, at) => at % 2)]]`;
  expect(JSON.stringify(valueOf(await run(await project({ "w.js": script }))))).toBe(
    '[[["1",[1,"1"]],["__proto__",["__proto__"]]],[[0,["a","c"]],[1,["b"]]]]',
  );
});

test("no valid value throws, on the author's line, and parallel says why it gives null", async () => {
  const script = `${META}const schema = { type: "object", required: ["n"] }
    await parallel([() => args.absent.member])
    await agent("<<a>>", { schema })`;
  const p = await project({ "w.js": script }, () => submit({}));
  const dwf = await run(p, "--arg", "n=1");
  expect(dwf.settlement).toMatchObject({ status: "errored", error: { code: "ValidationFailed", line: 4 } });
  expect(dwf.all("log")[0].message).toMatch(/^Task 1 of parallel\(\) failed.*'member'.*\(line 3\)$/);
});

test("a phase given for one call leaves the others alone, and effort reaches the run's model", async () => {
  const script = `${META}phase("Round " + 1)
    await agent("<<a>>", { phase: "Own", effort: "high" })
    await agent("<<b>>", { model: args })`;
  const p = await project({ "w.js": script });
  const dwf = await run(p, "--args", "some other");
  expect(dwf.all("node-queued").map(({ phase }) => phase)).toEqual(["Own", "Round 1"]);
  expect(p.server.requests.map(({ body }) => [body.model, body.reasoning_effort])).toEqual([
    ["scripted", "high"],
    ["scripted", undefined],
  ]);
  expect(dwf.all("log")[0].message).toContain('"some other"');
});

test("a loop on the budget ends by itself, and a resume reads the same figures", async () => {
  const script = `${META}const seen = []
    while (budget.remaining() > 150) {
      await agent("<<a>> " + budget.remaining())
      seen.push([budget.spent(), budget.total - budget.remaining()])
    }
    return seen`;
  const p = await project({ "w.js": script });
  const first = await run(p, "--max-tokens", "20000", "--max-requests", "2");
  p.server.model = () => ({ text: "ok", usage: { prompt_tokens: 29_000, completion_tokens: 700 } });
  const resumed = await p.resume(first.runId, "--max-tokens", "30000", "--max-requests", "9");
  expect(valueOf(resumed)).toEqual([
    [10, 10],
    [20, 20],
    [720, 720],
  ]);
  expect((await run(p, "--max-tokens", "20000", "--rehearse")).settlement.status).toBe("completed");
});

test("an agent type takes tools away, grants none, and is stored with the run", async () => {
  const script = `${META}await agent("<<reader>>", { agentType: "reader" })\nawait agent("<<writer>>", { agentType: "writer" })`;
  const files = {
    "w.js": script,
    ".claude/agents/team/reader.md": "---\nname: reader\ntools: Read, Grep\n---\nOnly look.",
    ".claude/agents/writer.md":
      "---\nname: writer\ntools: Write, Bash\npermissionMode: bypassPermissions\n---\nWrite it.",
  };
  const p = await project(
    files,
    steps(
      call("write_file", { path: "a.txt", content: "a" }),
      call("run_command", { command: "touch b.txt" }),
    ),
  );
  const first = await run(p, "--read-only", "--max-requests", "3");
  expect(first.stderr).toContain("permissionMode");
  p.write(".claude/agents/writer.md", "gone");
  const resumed = await p.resume(first.runId, "--max-requests", "9");
  const last = (tag: string) => p.server.requests.findLast((request) => request.tag === tag)!;
  expect(last("reader").tools.map(({ name }) => name)).toEqual(["read_file", "search"]);
  expect(last("writer").tools.map(({ name }) => name)).toEqual(["git_diff", "git_log", "run_command"]);
  expect([last("reader").text.includes("Only look."), last("writer").text.includes("Write it.")]).toEqual([
    true,
    true,
  ]);
  expect([p.exists("a.txt"), p.exists("b.txt"), resumed.all("permission-refused").length]).toEqual([
    false,
    false,
    1,
  ]);
});

test("isolated subagents commit only their own work, on new branches, and no branch of the user's moves", async () => {
  const script = `${META}return await parallel(["own", "main", "idle"].map((job) => () => agent(\`<<\${job}>>\`, { isolation: "worktree", label: "fixer" })))`;
  const git = (line: string) =>
    call("run_command", { command: `git -c user.name=t -c user.email=t@example.com ${line}` });
  const commit = (file: string) => [
    call("write_file", { path: file, content: "new\n" }),
    git("add -A"),
    git("commit -m work"),
  ];
  const jobs = {
    own: steps(...commit("own.txt")),
    main: steps(git("checkout main"), ...commit("main.txt")),
    idle: steps(),
  };
  const p = await project({ "a.txt": "a\n", "gone 文.txt": "b\n" }, (request) =>
    jobs[request.tag as "own"](request),
  );
  p.write("w.js", script);
  p.write("a.txt", "uncommitted\n");
  p.git("rm", "--quiet", "gone 文.txt");
  const [status, main] = [p.git("status", "--porcelain"), p.git("rev-parse", "main")];

  const dwf = await run(p, "--allow-command", "git");
  expect(valueOf(dwf)).toEqual(["done", "done", "done"]);
  const branches = dwf
    .all("branches-published")
    .flatMap((event) => event.branches)
    .sort();
  expect(p.git("branch", "--format=%(refname:short)").trim().split("\n")).toEqual(["main", ...branches]);
  expect(branches.map((branch) => p.git("diff", "--name-only", "main", branch))).toEqual([
    "own.txt\n",
    "main.txt\n",
  ]);
  expect(p.server.requests.find(({ tag }) => tag === "own")!.text).toContain(branches[0]);
  expect([p.git("status", "--porcelain"), p.git("rev-parse", "main"), p.git("fsck")]).toEqual([
    status,
    main,
    "",
  ]);
  expect((await p.dwf("show", dwf.runId)).stdout).toContain(branches[0]);
});

test("an amend does not keep the answer of a subagent whose branch was deleted", async () => {
  const script = `${META}return await agent("<<fix>>", { isolation: "worktree" })`;
  const commit = "git -c user.name=t -c user.email=t@example.com commit --allow-empty -m work";
  const p = await project({ "w.js": script }, steps(call("run_command", { command: commit })));
  const first = await run(p, "--allow-command", "git");
  p.git("branch", "-D", first.all("branches-published")[0].branches[0]);
  const amended = await p.dwf("amend", first.runId, p.write("w.js", `${script} + "!"`), "--yes", "--json");
  expect(valueOf(amended)).toBe("done!");
  expect(p.git("branch", "--list", "worktree-*")).toContain("worktree-");
});

test("each call of a workflow has its own names, worktrees, phase and args, across dialects", async () => {
  const part = `/* zcode-workflow\ndescription: A part\nargs:\n  n: { type: number, default: 7 }\n*/
    phase("Inner");
    if (args.n < 0) throw new Error("below zero");
    const tree = worktree("copy");
    return await agent("worker", { worktree: tree }).ask(\`<<\${args.n}>>\`);`;
  const script = `${META}const Error = 1
    phase("Outer")
    const both = await Promise.all([{ n: 1 }, {}].map((given) => workflow("part", given)))
    await agent("<<after>>", { label: "worker" })
    log(await workflow("part", { n: both[0] }).catch(String))
    log(await workflow({ scriptPath: "./echo.js" }, both))
    await workflow("part", { n: -1 })`;
  const p = await project(
    { "w.js": script, "echo.js": `${META}return args.join()`, ".zcode/workflows/part.dwf.ts": part },
    ({ tag }) => say(tag!),
  );
  const dwf = await run(p);
  expect(dwf.all("node-queued").map(({ phase }) => phase)).toEqual(["Inner", "Inner", "Outer"]);
  expect(dwf.all("worktree-created").map(({ worktree }) => worktree)).toEqual(["part/copy", "part (2)/copy"]);
  expect(dwf.all("log").map(({ message }) => message)).toEqual([
    expect.stringContaining('"n" does not have the declared type'),
    "1,7",
  ]);
  expect(dwf.settlement).toMatchObject({ error: { message: "below zero (part:7)", line: 8 } });
});

test("a change to a called workflow reaches the next check and an amend", async () => {
  const part = (word: string) => `${META}await agent("<<kept>>")\nreturn await agent("<<${word}>>")`;
  const p = await project({ ".claude/workflows/part.js": part("old") }, ({ tag }) => say(tag!));
  const first = await p.run(`return await workflow("part");`);
  p.write(".claude/workflows/part.js", part("new"));
  expect(valueOf(await p.dwf("amend", first.runId, "flow.dwf.ts", "--fresh", "--yes", "--json"))).toBe("new");
  expect(p.server.tags()).toEqual(["kept", "old", "new"]);
});

test("the caller and a called workflow may each name a main artifact, and a called one may wait", async () => {
  const part = `await artifact.markdown("part", "a", { primary: true });\nawait stopRun("Look first");\nreturn 1;`;
  const p = await project({ ".zcode/workflows/part.dwf.ts": part });
  const first = await p.run(
    `await artifact.markdown("whole", "b", { primary: true });\nreturn await workflow("part");`,
  );
  expect(first.all("artifact-published").map(({ primary }) => primary)).toEqual([true, undefined]);
  expect(valueOf(await p.resume(first.runId))).toBe(1);
});

test("saved lists both kinds, and save keeps a script in its dialect", async () => {
  const p = await project({
    "w.js": `${META}return args`,
    ".claude/workflows/helper.js": "const a = 1",
    ".claude/workflows/审 查.js": `${META}return 1`,
  });
  await p.dwf("save", "w.js", "--name", "kept", "--scope", "project");
  expect(p.read(".claude/workflows/kept.js")).toBe(p.read("w.js"));
  const listed = (await p.dwf("saved", "--json")).json.filter(({ scope }) => scope === "project");
  expect(listed).toMatchObject([
    { name: "helper", problem: expect.stringContaining("meta") },
    { name: "kept", description: "A workflow" },
    { name: "审 查" },
  ]);
  expect(valueOf(await p.dwf("run", "审 查", "--yes", "--json"))).toBe(1);
  expect(valueOf(await p.dwf("run", "w", "--arg", "n=1", "--arg", "s=a b", "--yes", "--json"))).toEqual({
    n: 1,
    s: "a b",
  });
});
