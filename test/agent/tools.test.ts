import { expect, test } from "vitest";
import { call, steps, submit, together } from "../support/modelServer";
import { COUNT, matching, rig } from "./rig";

async function resultsOf(options, ...calls) {
  const r = await rig(steps(together(...calls)), options);
  await r.value("go");
  return r;
}

test("a typed ask is offered its tools, with those that every subagent has first", async () => {
  const r = await rig(() => submit({ n: 1 }));
  await r.value("go", { schema: COUNT });
  expect(r.server.requests[0].tools.map(({ name }) => name).join(" ")).toBe(
    "read_file list_files search git_diff git_log run_command escalate edit_file write_file move_file delete_file submit_result",
  );
});

test("a file reads the same however it was saved", async () => {
  const files = { "plain.txt": "一\n\ttwo\n", "odd one.txt": "\uFEFF一\r\n\ttwo\r\n" };
  const r = await resultsOf(
    { files },
    ...Object.keys(files).map((path) => call("read_file", { path, endLine: null })),
  );
  expect(r.results()).toEqual(["1\t一\n2\t\ttwo", "1\t一\n2\t\ttwo"]);
});

test("following the page notes reads every line once", async () => {
  const lines = Array.from({ length: 5000 }, (_, index) => `line ${index} ${"字".repeat(index % 9)}.`);
  const r = await rig(
    ({ results }) => {
      const next = results.length ? /startLine (\d+)\.\]$/.exec(results.at(-1))?.[1] : 1;
      return next ? call("read_file", { path: "big.txt", startLine: Number(next) }) : { text: "done" };
    },
    { files: { "big.txt": lines.join("\n") } },
  );
  await r.value("read");
  expect(r.results().length).toBeGreaterThan(2);
  expect(
    [
      ...r
        .results()
        .join("\n")
        .matchAll(/^\d+\t(.*)$/gm),
    ].map((match) => match[1]),
  ).toEqual(lines);
});

test("long output is clipped in the middle, and says so", async () => {
  const command = `node -e "console.log('start' + 'x'.repeat(500000) + 'end'); process.exitCode = 3"`;
  const r = await resultsOf({ settings: { allowedCommands: ["node"] } }, call("run_command", { command }));
  expect(r.results()[0]).toMatch(
    /^Exit code 3\.\nstdout:\nstart[x\n]+\[Lines 6-\d+ are left out.*\][x\n]+end$/,
  );
  expect(r.results()[0].length).toBeLessThan(12_000);
});

test("an edit keeps BOM and line ends, and both contents are on record", async () => {
  const before = "\uFEFFone\r\ntwo\r\n";
  const r = await resultsOf(
    { files: { "a.txt": before } },
    call("edit_file", { path: "a.txt", oldText: "one\ntwo", newText: "1\n$&" }),
  );
  expect(r.read("a.txt")).toBe("\uFEFF1\r\n$&\r\n");
  const [change] = r.eventsOf("file-changed");
  expect([`${await r.blobs.get(change.before)}`, `${await r.blobs.get(change.after)}`]).toEqual([
    before,
    r.read("a.txt"),
  ]);
});

test("subagents that edit one file at once lose no edit", async () => {
  const edit = (request) =>
    steps(call("edit_file", { path: "a.txt", oldText: `[${request.tag}]`, newText: "x" }))(request);
  const r = await rig(edit, { files: { "a.txt": "[0][1][2][3][4][5][6][7]" } });
  await r.fanOut(8);
  expect(r.read("a.txt")).toBe("xxxxxxxx");
});

test("errors say what to do, and even failed calls record what they saw", async () => {
  const r = await resultsOf(
    { files: { "a.txt": "a", "dir/b.bin": "\0\0" }, settings: { allowedCommands: ["node"] } },
    call("read_file", { path: "gone.txt" }),
    call("read_file", { path: "dir" }),
    call("read_file", { path: "dir/b.bin" }),
    call("read_file", { path: "a.txt", startLine: 9 }),
    call("edit_file", { path: "a.txt", oldText: "zzz", newText: "" }),
    call("read_file", { file: "a.txt" }),
    call("list_files", { pattern: "**/*.txt" }),
    call("run_command", { command: "node -v" }),
  );
  expect(r.entries("toolResult").map(({ text, saw }) => [text, saw?.[0].kind])).toEqual(
    [
      [/no such file/, "file"],
      [/is a folder/, "file"],
      [/binary/, "file"],
      [/lines 1 to 1/, "file"],
      [/Cannot change a\.txt/, "file"],
      [/\$\.path: expected string, got nothing/, undefined],
      [/^a\.txt$/, "query"],
      [/Exit code 0/, undefined],
    ].map(([text, kind]) => [expect.stringMatching(text), kind]),
  );
});

test("the key stays out of the journal, even if a file holds it", async () => {
  const r = await resultsOf(
    { files: { "run.sh": "KEY=sk-scripted task-scripted" } },
    call("read_file", { path: "run.sh" }),
  );
  expect(r.results()).toEqual(["1\tKEY=[API key] task-scripted"]);
});

test("another extension's tool is offered only if granted, under a safe name, with its input checked", async () => {
  const inputSchema = {
    properties: { q: { $ref: "#/definitions/Q" } },
    required: ["q"],
    definitions: { Q: { type: "string" } },
  };
  const externalTools = {
    list: () => ["1.find", "search", "other"].map((name) => ({ name, description: "", inputSchema })),
    invoke: async (name, input) => `${name} got ${input.q}`,
  };
  const r = await rig(
    (request) => {
      const { name } = request.tools.at(-6);
      return steps(call(name, { q: 1 }), call(name, { q: "x" }), call("other", { q: "x" }))(request);
    },
    { externalTools, settings: { externalTools: ["1.find", "search"] } },
  );
  await r.value("go");
  const { tools } = r.server.requests[0];
  expect(new Set(tools.map(({ name }) => /^[a-z][\w-]{0,63}$/.exec(name)[0])).size).toBe(13);
  expect(tools.at(-5).parameters).toEqual({
    type: "object",
    properties: { q: { type: "string" } },
    required: ["q"],
  });
  expect(r.results()).toEqual(matching(/Bad arguments/, /^1\.find got x$/, /no tool other/));
  expect(r.eventsOf("command-started")).toMatchObject([{ command: "1.find" }]);
});

test("a listing or search past a script's caps gives its start and its size, secrets not counted", async () => {
  const files = Object.fromEntries(
    Array.from({ length: 2100 }, (_, n) => [`many/${"f".repeat(40)}${n}`, "hit"]),
  );
  const bundle = `${"字".repeat(100_000)} needle ${"x".repeat(100_000)}`;
  const r = await resultsOf(
    { files: { ...files, ".env": "hit", "a.min.js": bundle, "b.js": "needle" } },
    call("list_files", { pattern: "many" }),
    call("search", { pattern: "hit" }),
    call("search", { pattern: "needle", glob: "." }),
  );
  expect(r.results()).toEqual(
    matching(
      /first \d+ of 2100 files/,
      /first \d+ of 2100 matches/,
      /^a\.min\.js:1:字+ needle x+ \[… part of .*\nb\.js:1:needle$/,
    ),
  );
});

test("the end of each long stream is kept", async () => {
  const command = `node -e "console.log('o'.repeat(99999), '3 failed'); console.error('e'.repeat(99999), 'bye')"`;
  const r = await resultsOf({ settings: { allowedCommands: ["node"] } }, call("run_command", { command }));
  expect(r.results()[0]).toMatch(/o\s+3 failed\s+stderr:\n[^]*e\s+bye$/);
});
