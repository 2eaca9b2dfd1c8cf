import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import initSqlJs from "sql.js";
import { expect, test } from "vitest";
import { CODE_OF, rig } from "../engine/rig";

const ANSWERS = {
  "PRAGMA integrity_check": "ok",
  "SELECT name, status, value, tokens FROM dwf_run": "flow|completed|ok|100",
  "SELECT actor_id, name FROM dwf_actor": "actor#1@1|审阅",
  "SELECT node_id, kind, status FROM dwf_node": "world-read#1@1|world|failed\nask#1@1|ask|completed",
  "SELECT DISTINCT node_id FROM dwf_transcript": "ask#1@1",
  "SELECT max(seq) = (SELECT last_seq FROM dwf_fold) FROM dwf_event": "1",
};

async function settledDatabase(): Promise<string> {
  const { finish, runs } = await rig();
  const { runId } = await finish(
    `${CODE_OF} return await agent("审阅").ask(await codeOf(files.read("absent")));`,
  );
  return path.join(runs.folderOf(runId), "journal.sqlite");
}

test("a settled run answers SQL in sql.js", async () => {
  const database = new (await initSqlJs()).Database(fs.readFileSync(await settledDatabase()));
  const answer = (query: string) =>
    database
      .exec(query)[0]
      .values.map((row) => row.join("|"))
      .join("\n");
  expect(Object.keys(ANSWERS).map(answer)).toEqual(Object.values(ANSWERS));
});

test.skipIf(spawnSync("sqlite3", ["-version"]).error)(
  "a settled run answers SQL in stock sqlite3",
  async () => {
    const file = await settledDatabase();
    const answer = (query: string) => spawnSync("sqlite3", [file, query], { encoding: "utf8" }).stdout.trim();
    expect(Object.keys(ANSWERS).map(answer)).toEqual(Object.values(ANSWERS));
  },
);
