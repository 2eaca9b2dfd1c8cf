import { expect, test } from "vitest";
import { RunFeed } from "../../extension/editor/panels/RunFeed";
import type { EventBody, RunEvent } from "../../extension/protocol/events";
import type { ToPanel } from "../../extension/protocol/panels/messages";
import { summarise } from "../../extension/protocol/state/summary";
import { stateOf } from "../support/stateOf";

const BULK = "x".repeat(5000);
const numbered = (bodies: EventBody[]) =>
  bodies.map((body, at) => ({ ...body, seq: at + 1, at: at + 1 }) as RunEvent);
const reply = (nodeId: string): EventBody => ({
  type: "node-progress",
  nodeId,
  actorId: "actor#1@1",
  entry: { kind: "reply", text: BULK, toolCalls: [] },
});

function ask(ordinal: number): EventBody[] {
  const nodeId = `ask#1@${ordinal}`;
  return [
    {
      type: "node-queued",
      nodeId,
      inputHash: "",
      input: { kind: "ask", actorId: "actor#1@1", instructions: BULK },
    },
    { type: "node-dispatched", nodeId },
    reply(nodeId),
    { type: "usage-updated", nodeId, model: "m", tokens: 7 },
    {
      type: "node-settled",
      nodeId,
      outcome:
        ordinal % 9 ? { ok: true, value: BULK } : { ok: false, error: { code: "Cancelled", message: BULK } },
    },
  ];
}

function connect() {
  const messages: ToPanel[] = [];
  const feed = new RunFeed((message) => messages.push(message));
  const drain = () => {
    for (let seen = -1; seen < messages.length; feed.applied()) seen = messages.length;
    return messages.flatMap((message) => (message.type === "events" ? message.events : []));
  };
  const histories = () => messages.flatMap((message) => (message.type === "events" && message.open) || []);
  return { feed, messages, drain, histories };
}

test("a long history goes one bounded batch at a time, without its bulk, and adds up to the same state", () => {
  const events = numbered(Array.from({ length: 2000 }, (_, at) => ask(at + 1)).flat());
  const { feed, messages, drain } = connect();
  feed.add(events.slice(0, 7001));
  feed.add(events.slice(7001));
  expect(messages).toHaveLength(1);
  const [seen, real] = [stateOf("run", drain()), stateOf("run", events)];
  expect(summarise(seen)).toEqual(summarise(real));
  expect(seen.sites).toEqual(real.sites);
  for (const message of messages) expect(JSON.stringify(message).length).toBeLessThan(200_000);
});

test("large reports are split across batches, and arrive whole", () => {
  const item = "y".repeat(600_000);
  const { feed, messages, drain } = connect();
  feed.add(numbered([1, 2, 3].map((ordinal) => ({ type: "report", nodeId: `report#1@${ordinal}`, item }))));
  expect(stateOf("run", drain()).reports.map((report) => report.item)).toEqual([item, item, item]);
  expect(messages).toHaveLength(3);
});

test("an open ask gets its whole history, then only what is new, until it is closed", () => {
  const events = numbered([...ask(1), ...ask(2)]);
  const { feed, drain, histories } = connect();
  feed.add(events.slice(0, 3));
  feed.openNode("ask#1@1");
  drain();
  feed.add(events.slice(3, 4));
  drain();
  feed.openNode(undefined);
  feed.add(events.slice(4));
  drain();
  expect(histories()).toEqual([
    { nodeId: "ask#1@1", from: 0, events: events.slice(0, 3) },
    { nodeId: "ask#1@1", from: 3, events: events.slice(3, 4) },
  ]);
});

test("a long transcript arrives whole, in bounded batches", () => {
  const events = numbered([ask(1)[0]!, ...Array.from({ length: 500 }, () => reply("ask#1@1"))]);
  const { feed, messages, drain, histories } = connect();
  feed.add(events);
  drain();
  feed.openNode("ask#1@1");
  drain();
  expect(histories().flatMap((history) => history.events)).toEqual(events);
  for (const message of messages) expect(JSON.stringify(message).length).toBeLessThan(400_000);
});

test("the view learns that a stall is over, although transcripts are held back", () => {
  const { feed, drain } = connect();
  feed.add(numbered([...ask(1).slice(0, 2), { type: "run-stalled", silentMs: 1 }, reply("ask#1@1")]));
  expect(stateOf("run", drain()).stalled).toBe(false);
});
