import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { JournalDamage } from "../../../extension/runtime/journal/format";
import { contentsOf, journal, numbered, rewrite } from "./rig";

const TAIL = "tail-0000000001.log";
const DATABASE = "journal.sqlite";

afterEach(() => void vi.restoreAllMocks());

test("any text reads back the same from the tail and from the database", async () => {
  const { open, read, names } = journal();
  const messages = [
    "",
    "a\r\nb\n",
    "\0'\"; DROP TABLE dwf_event",
    "\ufeff中😀\u2028",
    "\ud800",
    ...numbered(600),
  ];
  const writer = open().log(...messages);
  expect(await read()).toEqual(messages);
  await writer.close();
  expect(names()).toEqual([DATABASE]);
  expect(await read()).toEqual(messages);
  expect(await read(300)).toEqual(messages.slice(300));
});

test("a large value is stored once, beside the journal, and checked when read", async () => {
  const { open, read, at } = journal();
  const large = "大".repeat(200_000);
  await open().log(large, large).close();
  expect(await read()).toEqual([large, large]);
  const [blob, ...others] = fs.readdirSync(at("blobs"));
  expect(others).toEqual([]);
  fs.truncateSync(at(`blobs/${blob}`), 10);
  await expect(read()).rejects.toThrow("missing or altered");
});

test("a tail cut at any byte loses only its torn record", async () => {
  const { open, read, at } = journal();
  open().log("一", "二", "三");
  const whole = fs.readFileSync(at(TAIL));
  for (let size = 0; size <= whole.length; size++) {
    fs.writeFileSync(at(TAIL), whole.subarray(0, size));
    const wholeRecords = Math.max(0, whole.toString("latin1", 0, size).split("\n").length - 2);
    expect(await read()).toEqual(["一", "二", "三"].slice(0, wholeRecords));
  }
});

test.each([
  ["cut short", (text: string) => text.slice(0, -5), 2],
  ["zeroed in the middle", (text: string) => text.replace("line 3", "\0".repeat(6)), 2],
  ["cut in the first record", (text: string) => text.slice(0, 30), 0],
])("the next owner goes on after a tail that was %s", async (_how, tear, kept) => {
  const { open, read, at, names } = journal();
  open().log(...numbered(3));
  rewrite(at(TAIL), tear);
  const next = open(kept).log("next");
  expect(await read()).toEqual([...numbered(kept), "next"]);
  await next.close();
  expect([await read(), names()]).toEqual([[...numbered(kept), "next"], [DATABASE]]);
});

test("zeros in any stretch of the unsynced end lose only the records from there on", async () => {
  const { open, read, at } = journal();
  open().log(...numbered(4));
  const whole = fs.readFileSync(at(TAIL));
  for (let from = 0; from < whole.length; from += 3) {
    for (const length of [2, 40, 130, whole.length]) {
      fs.writeFileSync(at(TAIL), Buffer.from(whole).fill(0, from, Math.min(whole.length, from + length)));
      expect(await read()).toEqual(
        numbered(Math.max(0, whole.toString("latin1", 0, from).split("\n").length - 2)),
      );
    }
  }
});

test("the next owner goes on after zeros, and what reached the disk beyond them never comes back", async () => {
  const { open, read, at, names } = journal();
  open().log(...numbered(4));
  open(4).log("in a later segment");
  rewrite(at(TAIL), (text) => text.replace("line 2", "\0".repeat(6)));
  expect(await read()).toEqual(numbered(1));
  const next = open(1).log("b", "c", "d");
  expect(await read()).toEqual(["line 1", "b", "c", "d"]);
  await next.close();
  expect([await read(), names()]).toEqual([["line 1", "b", "c", "d"], [DATABASE]]);
});

test("zeros in records that were synced long before the end are damage", async () => {
  const { open, read, at } = journal();
  const writer = open().log(...numbered(3));
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
  writer.log("much later");
  rewrite(at(TAIL), (text) => text.replace("line 2", "\0".repeat(6)));
  await expect(read()).rejects.toThrow("line 3 of tail");
});

test.each([
  ["an altered record", TAIL, (text: string) => text.replace("line 2", "lime 2"), "line 3 of tail"],
  ["a lost record", TAIL, (text: string) => text.replace(/.*line 2.*\n/, ""), "record 2 is missing"],
  ["a foreign file", TAIL, () => "hello\nworld\n", "does not start as a journal"],
  ["a newer tail", TAIL, (text: string) => text.replace(/journal \d/, "journal 9"), "format 9"],
  [
    "an altered row",
    DATABASE,
    (text: string) => text.replace("line 2", "lime 2"),
    "record 2 fails its checksum",
  ],
  ["a cut database", DATABASE, (text: string) => text.slice(0, 20_000), "malformed"],
  ["an emptied database", DATABASE, () => "", DATABASE],
  ["a newer database", DATABASE, (text: string) => text.slice(0, 63) + "\x09" + text.slice(64), "format 9"],
])("%s is reported, and the files are kept", async (_what, file, damage, message) => {
  const { open, read, at, folder } = journal();
  const writer = open().log(...numbered(3));
  if (file === DATABASE) await writer.close();
  rewrite(at(file), damage);
  const before = contentsOf(folder);
  await expect(read()).rejects.toThrow(JournalDamage);
  await expect(read()).rejects.toThrow(message);
  await writer.close();
  expect(contentsOf(folder)).toEqual(before);
});

test("a fold that was cut off at either side of its rename doubles nothing", async () => {
  const { open, read, at, names } = journal();
  const writer = open().log(...numbered(3));
  const tail = fs.readFileSync(at(TAIL));
  await writer.close();
  fs.writeFileSync(at(TAIL), tail);
  fs.writeFileSync(at(`.${DATABASE}.tmp`), "half a database");
  expect(await read()).toEqual(numbered(3));
  await open(3).log("line 4").close();
  expect([await read(), names()]).toEqual([numbered(4), [DATABASE]]);
});

test("a reader racing folds sees every record once", async () => {
  const { open, read, names, failures } = journal();
  const writer = open(0, 1);
  const padded = numbered(4000).map((line) => line.padEnd(500));
  const segments = new Set<string>();
  let written = 0;
  const reader = async () => {
    while (written < padded.length) {
      const before = written;
      const seen = await read();
      expect(seen.length).toBeGreaterThanOrEqual(before);
      expect(seen.findIndex((line, index) => line !== padded[index])).toBe(-1);
      await nextTurn();
    }
  };
  const readers = Promise.all([reader(), reader()]);
  while (written < padded.length) {
    const synced = writer.log(...padded.slice(written, written + 50)).sync();
    written += 50;
    await Promise.all([synced, read(written)]);
    for (const name of names()) if (name.startsWith("tail")) segments.add(name);
  }
  await readers;
  expect(segments.size).toBeGreaterThan(2);
  expect(failures).toEqual([]);
});

test("a record is synced unasked within 100 ms, and callers share a sync", async () => {
  const writer = journal().open();
  const fdatasync = vi.spyOn(fs, "fdatasync");
  vi.useFakeTimers();
  writer.log("a", "b");
  vi.advanceTimersByTime(100);
  vi.useRealTimers();
  await vi.waitUntil(() => fdatasync.mock.calls.length === 1, 30_000);
  await Promise.all(numbered(50).map((line) => writer.log(line).sync()));
  expect(fdatasync).toHaveBeenCalledTimes(2);
});

test("a sync covers its record even if a fold closes that segment first", async () => {
  const writer = journal().open(0, 200);
  const fdatasync = vi.spyOn(fs, "fdatasync");
  const synced = writer.log("intent").sync();
  writer.log("x".repeat(200));
  await synced;
  expect(fdatasync).toHaveBeenCalled();
});

test("after a failed sync, nothing more is taken", async () => {
  const writer = journal().open();
  vi.spyOn(fs, "fdatasync").mockImplementationOnce((_fd, done) => done(new Error("EIO")));
  await expect(writer.log("a").sync()).rejects.toThrow("EIO");
  expect(() => writer.log("b")).toThrow("EIO");
});

test("a fold that cannot write keeps the tail for the next one", async () => {
  const { open, read, at } = journal();
  fs.mkdirSync(at(`.${DATABASE}.tmp`));
  await open()
    .log(...numbered(3))
    .close();
  expect(await read()).toEqual(numbered(3));
  fs.rmdirSync(at(`.${DATABASE}.tmp`));
  await open(3).log("line 4").close();
  expect([await read(), fs.existsSync(at(TAIL))]).toEqual([numbered(4), false]);
});
