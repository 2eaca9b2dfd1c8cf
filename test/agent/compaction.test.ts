import { expect, test } from "vitest";
import { call, refuse, say, steps } from "../support/modelServer";
import { rig } from "./rig";

const WINDOW = 12_000;
const tokensOf = ({ body }) => Math.ceil(Buffer.byteLength(JSON.stringify([body.messages, body.tools])) / 4);
const overflow = refuse(400, "context_length_exceeded");
const files = Object.fromEntries(
  Array.from({ length: 25 }, (_, n) => [`${n}.txt`, "Some words on a line of a file.\n".repeat(150)]),
);
const persona = { system: "You are the archivist." };

/** Reads a file in each of `rounds` replies, and refuses whatever does not fit its window. */
function reader(rounds: number, tokens = tokensOf) {
  const model = (request) => {
    if (tokens(request) > WINDOW) return (model.refused++, overflow);
    const usage = { prompt_tokens: tokens(request), completion_tokens: 10 };
    if (request.tools.length === 0) return { text: "I have read a.txt.", usage };
    return { ...(rounds-- > 0 ? call("read_file", { path: `${rounds}.txt` }) : say("done")), usage };
  };
  model.refused = 0;
  return model;
}

test.each([
  ["as we estimate", tokensOf],
  ["twice what we estimate", (request) => 2 * tokensOf(request)],
])(
  "with tokens %s, a long ask is condensed in time and keeps persona, task and newest result",
  async (_, tokens) => {
    const model = reader(25, tokens);
    const r = await rig(model, { files, env: { DWF_CONTEXT_TOKENS: `${WINDOW}` } });
    expect(await r.value("<<task>> Read on.", { persona })).toBe("done");
    const compactions = r.entries("compaction").length;
    expect([model.refused, compactions > 1, r.state.usage.requests]).toEqual([0, true, 26 + compactions]);
    for (const { text, results } of r.server.requests.slice(1).filter(({ tools }) => tools.length > 0)) {
      expect(text).toMatch(/You are the archivist\.[^]*<<task>> Read on\./);
      expect(results.at(-1)).toMatch(/^1\tSome words/);
    }
    expect(r.server.requests.at(-1).text).toContain("I have read a.txt.");
  },
);

test("a window smaller than was thought is learnt from one refusal", async () => {
  const model = reader(25);
  const r = await rig(model, { files });
  expect([await r.value("<<task>>"), model.refused]).toEqual(["done", 1]);
});

test("a condensed conversation is the same after a resume", async () => {
  const r = await rig(reader(12), { files, env: { DWF_CONTEXT_TOKENS: `${WINDOW}` } });
  await r.value("<<task>>", { id: 1 });
  const last = r.server.requests.at(-1).body;
  expect(r.entries("compaction")).not.toEqual([]);
  r.resume(r.events.slice(0, -2));
  await r.value("<<task>>", { id: 1 });
  expect(r.server.requests.map(({ body }) => body)).toEqual([last]);
});

test("instructions that cannot fit fail at once as ContextLimit, and the subagent can go on", async () => {
  const r = await rig(reader(0));
  expect((await r.error("x".repeat(400_000), { subagent: 1 })).code).toBe("ContextLimit");
  expect([r.server.requests.length, r.state.usage.requests]).toEqual([1, 0]);
  expect(await r.value("<<small>>", { subagent: 1 })).toBe("done");
});

test.each(["read", "attached"])(
  "a file that is %s again is not left called unchanged once its copy is condensed",
  async (how) => {
    const read = (path) => call("read_file", { path });
    const first = steps(read("0.txt"), read("1.txt"), read("2.txt"));
    const r = await rig(first, { files });
    await r.value("<<one>>", { subagent: 1, files: ["3.txt"] });
    r.server.model = (request) => {
      if (request.tools.length === 0) return say("A summary.");
      if (request.text.includes("Unchanged")) return overflow;
      return how === "read" && request.results.length === 0 ? read("0.txt") : say("done");
    };
    expect(await r.value("<<two>>", { subagent: 1, files: how === "read" ? [] : ["3.txt"] })).toBe("done");
    expect(r.server.requests.at(-1).text).toMatch(/A summary[^]*Read it again if you need it/);
  },
);
