// The rule alone, with requests that the test ends by hand. The editor tests force a real clash.
import { expect, test } from "vitest";
import { OpenRequests } from "../../extension/models/openRequests";
import { rig, until } from "../agent/rig";
import { never } from "../support/modelServer";

const toolCall = (name, input) => ({ text: "", toolCalls: [{ id: "", name, json: JSON.stringify(input) }] });
const said = (text) => ({ text, toolCalls: [] });

/** Another request is open throughout, until the test ends it. */
async function besideAnother(replies, silenceMs?) {
  const requests = new OpenRequests(silenceMs);
  const other = requests.open();
  const sent = [];
  async function send({ messages }) {
    const open = requests.open();
    const isGenuine = open.started();
    sent.push(messages.length);
    open.ended();
    return { ...replies.shift(), isGenuine };
  }
  const model = { id: "editor", name: "Editor", provider: "editor", maxInputTokens: 1e5, send };
  return {
    other,
    sent,
    r: await rig(never, { files: { "a.txt": "a" }, models: { open: async () => model } }),
  };
}

const read = toolCall("read_file", { path: "a.txt" });
const write = toolCall("write_file", { path: "new.txt", content: "x" });

test("reads go ahead, and a write waits until the earlier request has ended", async () => {
  const { other, sent, r } = await besideAnother([read, write, said("done")]);
  const asked = r.value("go");
  await until(() => r.state.usage.requests === 2);
  expect([r.exists("new.txt"), r.entries("reply")]).toEqual([false, []]);
  other.ended();
  expect([await asked, r.exists("new.txt"), sent, r.entries("reply").length]).toEqual([
    "done",
    true,
    [2, 4, 6],
    3,
  ]);
});

test.each(["is cancelled", "goes silent"])(
  "if it %s, all since the doubtful reply is discarded and asked again",
  async (fate) => {
    const { other, sent, r } = await besideAnother(
      [read, write, said("mine")],
      fate === "goes silent" ? 1500 : undefined,
    );
    const asked = r.value("go");
    await until(() => r.state.usage.requests === 2);
    if (fate === "is cancelled") other.abandoned();
    expect([await asked, r.exists("new.txt"), sent]).toEqual(["mine", false, [2, 4, 2]]);
    expect([r.entries("reply").map(({ text }) => text), r.state.usage.requests]).toEqual([["mine"], 3]);
  },
);

test("a stopped ask leaves no doubtful reply for its subagent's next ask", async () => {
  const { other, sent, r } = await besideAnother([read, said("another's"), said("mine")]);
  const stop = new AbortController();
  const stopped = r.ask("one", { subagent: 1, signal: stop.signal });
  await until(() => r.state.usage.requests === 2);
  stop.abort();
  await expect(stopped).rejects.toThrow();
  other.ended();
  expect([await r.value("two", { subagent: 1 }), sent, r.entries("reply").length]).toEqual([
    "mine",
    [2, 4, 4],
    1,
  ]);
});

test("two requests that wait on each other both count once they have ended", async () => {
  const requests = new OpenRequests();
  const both = [requests.open(), requests.open()];
  // They start in the other order, so either may have drawn its number first.
  const checks = both.toReversed().map((open) => open.started());
  for (const open of both) open.ended();
  expect([await Promise.all(checks), requests.open().started()]).toEqual([[true, true], undefined]);
});

test("the first of a fan-out does not wait for those sent after it", () => {
  const requests = new OpenRequests();
  const [first, second] = [requests.open(), requests.open()];
  expect([first.started(), second.started()]).toEqual([undefined, expect.any(Promise)]);
});
