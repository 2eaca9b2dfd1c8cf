import fs from "node:fs";
import { describe, expect, test } from "vitest";
import type { PlannedStep } from "../../extension/protocol/reuse";
import type { OwnedRun } from "../../extension/runs/api";
import { until } from "../support/project";
import { lineage, sources, worker } from "./lineage";
import { leftOverPaths } from "../../extension/protocol/state/runState";
import { call, steps } from "../support/modelServer";

/** A command that counts its calls outside the workspace, then runs `code`. */
const command = (code = "", options = "{}") =>
  `await world.run("node", ["-e", "fs.appendFileSync('../calls', 'x'); ${code}"], ${options});`;
const build = command("fs.appendFileSync('out.log', 'built')");

test("the files that commands name and create void no command, along a chain too", async () => {
  const script = command() + build + build + command();
  const p = await lineage();
  const first = await p.run(script);
  await expect(p.amend(first.runId)).rejects.toThrow("script_unchanged");
  const second = await p.amend(first.runId, `${script} return 2;`);
  const third = await p.amend(second.runId, `${script} return 3;`);
  expect([third.value, p.read("../calls"), p.read("out.log")]).toEqual([3, "xxxx", "builtbuilt"]);
});

test("a command whose output is gone is not reused, and is again once it has been run again", async () => {
  const p = await lineage();
  const { runId } = await p.run(build);
  fs.rmSync(p.at("out.log"));
  expect(Object.values(await p.plan(runId))).toEqual(["out.log changed"]);
  const stopped = await p.amend(runId);
  expect(stopped.reason).toBe("command");
  const rerun = await p.amend(stopped.runId, undefined, { all: "run" });
  expect([(await p.amend(rerun.runId, `${build} return 1;`)).value, p.read("../calls")]).toEqual([1, "xx"]);
});

test("a change to an existing file while a command ran may be a person's, in place or undone", async () => {
  const script = `await agent("a").ask("<<read src/a.txt>>"); ${command("fs.writeFileSync('src/a.txt', 'new')")}`;
  const p = await lineage();
  const { runId } = await p.run(script);
  expect(Object.values(await p.plan(runId))).toEqual(["src/a.txt changed", "unknown"]);
  p.write("src/a.txt", "bug in a");
  expect(Object.values(await p.plan(runId))).toEqual(["reuse", "src/a.txt changed"]);
});

test("a file that a person creates while a command runs voids it", async () => {
  const p = await lineage();
  const script = command("setInterval(() => fs.existsSync('../go') && process.exit(), 5)");
  const running = p.run(script);
  await until(() => p.exists("../calls"));
  p.write("src/new.test.txt", "fails");
  p.write("../go", "");
  const { runId } = await running;
  expect(Object.values(await p.plan(runId))).toEqual(["src/new.test.txt changed"]);
  expect((await p.amend(runId)).reason).toBe("command");
});

test("a file that one command made is in doubt when it changes during another", async () => {
  const p = await lineage();
  const { runId } = await p.run(build + command("fs.writeFileSync('out.log', 'by anyone')"));
  expect(Object.values(await p.plan(runId))).toEqual(["out.log changed", "unknown"]);
});

describe("if the user says so, what changed while a command ran is its work", () => {
  const format =
    "for (const f of fs.readdirSync('src')) fs.appendFileSync('src/' + f, ';'); fs.rmSync('src/c.txt')";
  const script = (ending: string) => `
    await agent("reader").ask("<<read src/b.txt>>");
    await agent("fixer").ask("<<fix src/a.txt>>");
    await agent("finder").ask("<<grep fix>>");
    ${command(format)}
    return await agent("writer").ask("<<read src/a.txt>>${ending}");`;
  const fates = (steps?: PlannedStep[]) => steps?.map((step) => step.fate);

  test("so a formatter voids nothing, along a chain too, and a later edit still counts", async () => {
    const p = await lineage();
    const first = await p.run(script(""));
    const { steps, doubtfulEdits } = await p.planOf(first.runId, script("!"));
    expect(fates(steps)).toEqual(["again", "unknown", "unknown", "unknown", "unknown"]);
    expect(fates(doubtfulEdits?.ifTrusted.steps)).toEqual(["reuse", "reuse", "reuse", "reuse", "again"]);
    expect(doubtfulEdits?.paths).toEqual(["src/a.txt", "src/b.txt", "src/c.txt"]);
    const second = await p.amend(first.runId, script("!"), { trustEdits: true });
    const third = await p.amend(second.runId, script("?"));
    expect([second.asked, third.asked]).toEqual([["read src/a.txt"], ["read src/a.txt"]]);
    expect([third.status, p.read("../calls"), p.read("src/a.txt")]).toEqual(["completed", "x", "fix in a;"]);
    p.write("src/b.txt", "mine");
    expect(await p.plan(third.runId)).toMatchObject({ reader: "src/b.txt changed", fixer: "unknown" });
  });

  test("which the command line asks for and takes", async () => {
    const p = await lineage();
    const { runId } = await p.run(script(""));
    expect((await p.dwf("amend", runId, "--plan")).stdout).toMatch(
      /In doubt +src\/a.txt[^]*--trust-command-edits/,
    );
    p.server.requests.length = 0;
    const { code } = await p.dwf("amend", runId, "--yes", "--trust-command-edits");
    expect([code, p.server.requests.length, p.read("../calls")]).toEqual([0, 0, "x"]);
  });
});

describe("a command may see what git ignores", () => {
  const files = { ".gitignore": "built\n" };
  const make = (kind: string) => command(`fs.writeFileSync('built', '${kind}')`);
  const show = `return (await world.run("node", ["-p", "fs.readFileSync('built', 'utf8')"])).stdout.trim();`;

  test("so it is not reused after a new command, on a resume or a later amend either", async () => {
    const p = await lineage(files);
    const first = await p.run(make("debug") + show);
    const { steps } = await p.planOf(first.runId, make("release") + show);
    expect(steps.at(-1)).toMatchObject({ fate: "unknown", needsDecision: { canKeep: true } });
    const {
      steps: [{ stepId }],
    } = await p.planOf(first.runId, make("release") + show);
    const second = await p.amend(first.runId, make("release") + show, { each: { [stepId]: "run" } });
    const resumed = await (await p.runs.resume(second.runId)).settled;
    const third = await p.amend(second.runId);
    expect([second.reason, resumed.reason, third.reason]).toEqual(["command", "command", "command"]);
    const fourth = await p.amend(third.runId, undefined, { all: "run" });
    const fifth = await p.amend(fourth.runId, `${make("release") + show}\n`);
    expect([fourth.value, fifth.value, p.read("../calls")]).toEqual(["release", "release", "xx"]);
  });

  test("nor after a new edit to an ignored file", async () => {
    const p = await lineage(files);
    p.write("built", "old");
    const first = await p.run(show);
    const second = await p.amend(first.runId, `await agent("a").ask("<<put built>>"); ${show}`);
    const third = await p.amend(second.runId, undefined, { all: "run" });
    expect([second.reason, third.asked, third.value]).toEqual(["command", [], "put"]);
  });

  test("but a new command after it leaves it alone", async () => {
    const p = await lineage(files);
    const { runId } = await p.run(make("debug"));
    expect(Object.values(await p.plan(runId, make("debug") + show))).toEqual(["reuse", "it is new"]);
    const second = await p.amend(runId, make("debug") + show);
    const third = await p.amend(second.runId, `${make("debug") + show}\n`);
    expect([third.value, p.read("../calls")]).toEqual(["debug", "x"]);
  });
});

test("a command is not repeated unasked because its options changed", async () => {
  const p = await lineage();
  const next = await p.amend((await p.run(command())).runId, command("", "{ timeoutMs: 90000 }"));
  expect([next.reason, p.read("../calls")]).toEqual(["command", "x"]);
});

test("of two equal commands, the one that waited is remembered when the other was kept", async () => {
  const script = `await Promise.all([1, 2].map(async () => { ${command()} }));`;
  const p = await lineage();
  const first = await p.run(script);
  p.write("src/a.txt", "edited");
  const each = { [(await p.planOf(first.runId)).steps[1].stepId]: "keep" as const };
  const second = await p.amend(first.runId, undefined, { each });
  expect(second.reason).toBe("command");
  const third = await p.amend(second.runId, undefined, { all: "keep" });
  expect([third.status, p.read("../calls")]).toEqual(["completed", "xx"]);
});

test("after an answer that stops the run, a resume asks again", async () => {
  const p = await lineage(sources, worker, { canPrompt: true });
  const first = await p.run(command());
  p.write("src/a.txt", "edited");
  const answer = async (run: OwnedRun, answer: string) => {
    const { questionId } = await until(async () => (await p.runs.load(run.runId)).state.questions[0]);
    await p.runs.control(run.runId, { kind: "answer", questionId, answer });
    return (await run.settled).status;
  };
  const second = await p.startAmend(first.runId);
  expect(await answer(second, "run nothing")).toBe("stopped");
  expect(await answer(await p.runs.resume(second.runId), "keep")).toBe("completed");
  expect(p.read("../calls")).toBe("x");
});

describe("a command does not start on left-over edits that a reused check never saw", () => {
  const check = `await world.run("git", ["--version"]);`;
  const publish = check + command("fs.copyFileSync('src/a.txt', '../published')");
  const edited = `${check} await agent("fixer").ask("<<fix src/a.txt>>");`;

  test.each([
    ["undo", "bug in a"],
    ["keep", "fix in a"],
  ])("until the user says to %s them, which holds for the next amend", async (choice, published) => {
    const p = await lineage();
    const { runId } = await p.run(edited);
    expect((await p.planOf(runId, publish)).leftOver).toEqual(["src/a.txt"]);
    const stopped = await p.amend(runId, publish);
    expect([stopped.error?.code, p.exists("../calls")]).toEqual(["LeftOverUndecided", false]);
    expect((await p.resume(stopped.runId, "--left-over", choice)).code).toBe(0);
    const next = await p.amend(stopped.runId, `${publish}\n`);
    expect([p.read("../published"), next.status, p.read("../calls"), leftOverPaths(next)]).toEqual([
      published,
      "completed",
      "x",
      [],
    ]);
  });

  test("an edit that a live step finds in place is that step's, so no undo takes it", async () => {
    const put = (name: string) => `${check} await agent("${name}").ask("<<put src/a.txt>>");`;
    const p = await lineage();
    const { runId } = await p.run(put("old"));
    const next = await p.amend(runId, put("new") + publish.slice(check.length), { leftOver: "undo" });
    expect([p.read("../published"), p.read("src/a.txt"), leftOverPaths(next)]).toEqual(["put", "put", []]);
  });

  test("a step that saw edits which were then undone is not carried over", async () => {
    const look = `${check} const seen = await agent("reader").ask("<<read src/a.txt>>"); ${publish.slice(check.length)}`;
    const p = await lineage();
    const second = await p.amend((await p.run(edited)).runId, look, { leftOver: "undo" });
    const third = await p.amend(second.runId, `${look} return seen;`, { all: "run" });
    expect(third.value).toContain("bug in a");
  });
});

test("a new command of the same program runs unasked, if the script still has the old one", async () => {
  const [old, added] = [`await world.run("git", ["tag"]);`, `await world.run("git", ["branch"]);`];
  const p = await lineage();
  const next = await p.amend((await p.run(old)).runId, added + old);
  expect([next.reason, next.error?.message.split("\n")[0]]).toEqual(["command", "git tag"]);
});

test("a fetch voids the script's command, and not a subagent's that has nothing to do with git", async () => {
  const p = await lineage(sources, steps(call("run_command", { command: "node -v" })));
  const { runId } = await p.run(`await agent("tester").ask("Test"); ${command()}`, {
    allowedCommands: ["node"],
  });
  p.git("update-ref", "refs/remotes/origin/main", "HEAD");
  expect(Object.values(await p.plan(runId))).toEqual(["reuse", "a commit, a ref or the index changed"]);
});

test("a command whose result was kept for one with other arguments is not then repeated", async () => {
  const script = `for (const path of await files.glob("src/*"))
    await world.run("node", ["-e", "fs.appendFileSync('../calls', process.argv[1])", path]);`;
  const p = await lineage({ "src/b": "", "src/c": "" });
  const { runId } = await p.run(script);
  p.write("src/a", "");
  const next = await p.amend(runId, undefined, { all: "keep" });
  expect([next.status, p.read("../calls")]).toEqual(["completed", "src/bsrc/c"]);
});

test("a command that is no longer marked repeatable is not repeated unasked", async () => {
  const p = await lineage();
  const { runId } = await p.run(command("", "{ repeatable: true }"));
  p.write("src/a.txt", "edited");
  expect([(await p.amend(runId, command())).reason, p.read("../calls")]).toEqual(["command", "x"]);
});

test("an answer is carried over only while the artifacts before it are the same", async () => {
  const script = (notes: string, value: number) => `
    await artifact.file("draft", "src/a.txt");
    await artifact.markdown("notes", "${notes}");
    await askUser("Publish?");
    await artifact.markdown("after", "${value}");`;
  const p = await lineage(sources, worker, { canPrompt: true });
  const running = p.run(script("old", 1));
  const { runId } = await until(async () => (await p.runs.list())[0]);
  const { questionId } = await until(async () => (await p.runs.load(runId)).state.questions[0]);
  await p.runs.control(runId, { kind: "answer", questionId, answer: "yes" });
  await running;
  const second = await p.amend(runId, script("old", 2));
  const fate = async (notes: string) => (await p.plan(second.runId, script(notes, 3)))["Publish?"];
  expect([await fate("old"), await fate("new")]).toEqual(["reuse", "something before it has changed"]);
  p.write("src/a.txt", "edited");
  expect(await fate("old")).toBe("something before it has changed");
});
