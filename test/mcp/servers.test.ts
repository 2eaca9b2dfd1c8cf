import http from "node:http";
import path from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { call, never, say } from "../support/modelServer";
import { DIST, project, until } from "../support/project";
import { notesServer } from "./notesServer.mjs";

const notes = {
  command: process.execPath,
  args: [path.join(import.meta.dirname, "notesServer.mjs"), "serve"],
  env: { NOTES_OWNER: "${OWNER:-nobody}" },
};
const config = (servers) => JSON.stringify({ mcpServers: servers });
const finder = ({ tag, results }) =>
  results[0] ? say(results[0]) : call("mcp__notes__find", { topic: tag });
const script = (topic) => `return await agent().ask("<<${topic}>>");`;
const FLAG = ["--mcp-config", "mcp.json"];

test("subagents call a server's tools, which get no provider key, and cannot start workflows", async () => {
  const p = await project({ "mcp.json": `\uFEFF// Ours.\r\n${config({ notes })}` }, finder);
  p.env.OWNER = "the team";
  expect((await p.run(script("tea"), ...FLAG)).settlement.value).toBe("tea by the team, key undefined");
  const offered = p.server.requests[0].tools.map(({ name }) => name);
  expect(offered.filter((name) => name.startsWith("mcp"))).toEqual(["mcp__notes__find"]);

  const failing = await p.dwf("run", p.write("b.dwf.ts", script("nothing")), "--yes", ...FLAG);
  expect(failing.stdout).toMatch(/may call, without asking, mcp__notes__find[^]*No such note/);
});

test("a server over HTTP gets the file's headers", async () => {
  const { fetch } = createMcpHandler(notesServer);
  const tokens = new Set();
  const server = http.createServer(async (request, response) => {
    const { method, headers } = request;
    tokens.add(headers.authorization);
    const body = method === "POST" ? await buffer(request) : undefined;
    const reply = await fetch(new Request(`http://127.0.0.1${request.url}`, { method, headers, body }));
    Readable.from(reply.body ?? []).pipe(response.writeHead(reply.status, Object.fromEntries(reply.headers)));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close());
  const remote = {
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    headers: { authorization: "${env:TOKEN}" },
  };
  const p = await project({ "mcp.json": JSON.stringify({ servers: { notes: remote } }) }, finder);
  p.env.TOKEN = "Bearer abc";
  expect((await p.run(script("tea"), ...FLAG)).settlement.value).toMatch(/^tea by/);
  expect([...tokens]).toEqual(["Bearer abc"]);
});

test("a run does not go on without its servers, and has them when it is detached", async () => {
  const p = await project({ "mcp.json": config({ notes }) }, never);
  const first = p.startRun(script("tea"), ...FLAG);
  await until(() => p.server.requests.length > 0);
  await first.kill("SIGINT");
  p.server.model = finder;
  const refused = await p.resume(first.runId);
  expect([refused.code, refused.stderr]).toEqual([
    2,
    expect.stringMatching(/not connected: notes.*--mcp-config/),
  ]);
  await p.resume(first.runId, "--detach", ...FLAG);
  expect((await p.dwf("watch", first.runId, "--json")).events.at(-1).value).toMatch(/^tea by nobody/);
});

test("a file that lists dwf with that same file starts it once", async () => {
  // It counts the starts, and ends a chain of them.
  const counted = `const fs = require("fs");
    fs.appendFileSync("starts", "x");
    if (fs.statSync("starts").size < 3) require(${JSON.stringify(path.join(DIST, "cli.js"))});`;
  const dwf = {
    command: process.execPath,
    args: ["counted.cjs", "mcp", ...FLAG],
    env: { DWF_HOME: "${DWF_HOME}" },
  };
  const p = await project({ "mcp.json": config({ notes, dwf }), "counted.cjs": counted }, finder);
  p.env.OWNER = "";
  expect((await p.run(script("tea"), ...FLAG)).settlement.value).toMatch(/^tea by nobody/);
  expect(p.read("starts")).toBe("x");
});

test.each([
  ["{\n  nothing", /not JSON .* line 2/],
  ["{}", /no "mcpServers"/],
  [config({ notes: { args: [] } }), /"notes" needs a "command" or a "url"/],
  [config({ notes: { ...notes, env: { KEY: "${UNSET_KEY}" } } }), /\$\{UNSET_KEY\} is not set/],
  [
    config({ notes, bad: { command: process.execPath, args: ["-e", "throw 'no licence'"] } }),
    /"bad" did not start[^]*no licence/,
  ],
])("a bad file is refused with its cause, before anything is spent: %#", async (text, cause) => {
  const p = await project({ "mcp.json": text });
  const { code, stderr } = await p.run(script("tea"), ...FLAG);
  expect([code, stderr, p.server.requests]).toEqual([2, expect.stringMatching(cause), []]);
});
