// The only code that loads sql.js. It runs on a worker thread, since a fold rewrites a whole file.
import fs from "node:fs";
import path from "node:path";
import { parentPort } from "node:worker_threads";
import initSqlJs, { type Database, type SqlJsStatic } from "sql.js";
import { messageOf } from "../protocol/errors";
import type { DatabaseJob, DatabaseReply } from "./database";
import { replaceFileSync } from "./files";
import { checkFormat, CHECKSUM_LENGTH, DATABASE_FILE, isIntact, jsonOf, recordsAfter } from "./format";
import { SCHEMA } from "./schema";
import { readSegment } from "./tail";

const sqlJs = initSqlJs({ locateFile: (name) => path.join(__dirname, name) });

function numberFrom(database: Database, query: string): number {
  return Number(database.exec(query)[0]?.values[0]?.[0]);
}

function withDatabase<Result>(
  sql: SqlJsStatic,
  folder: string,
  use: (database: Database, lastFolded: number) => Result,
): Result {
  const file = path.join(folder, DATABASE_FILE);
  const exists = fs.existsSync(file);
  const database = new sql.Database(exists ? fs.readFileSync(file) : undefined);
  try {
    database.exec("PRAGMA journal_mode = OFF; PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF");
    if (!exists) database.exec(SCHEMA);
    checkFormat(numberFrom(database, "PRAGMA user_version"));
    return use(database, numberFrom(database, "SELECT last_seq FROM dwf_fold"));
  } finally {
    database.close();
  }
}

function read(database: Database, lastFolded: number, after: number): string {
  const rows = database.prepare("SELECT checksum || ' ' || body FROM dwf_event WHERE seq > ? ORDER BY seq", [
    after,
  ]);
  const records: string[] = [];
  while (rows.step()) records.push(String(rows.get()[0]));
  const broken = records.findIndex((record) => !isIntact(record));
  if (broken >= 0) throw new Error(`record ${after + broken + 1} fails its checksum`);
  if (records.length < lastFolded - after) throw new Error("records are missing");
  return records.join("\n");
}

function fold(database: Database, lastFolded: number, folder: string, segments: string[]): void {
  const insert = database.prepare("INSERT INTO dwf_event VALUES (?, ?, ?)");
  let seq = lastFolded;
  database.exec("BEGIN");
  for (const segment of segments) {
    for (const record of recordsAfter(seq, readSegment(folder, segment))) {
      insert.run([++seq, record.slice(0, CHECKSUM_LENGTH), jsonOf(record)]);
    }
  }
  database.run("UPDATE dwf_fold SET last_seq = ?", [seq]).exec("COMMIT");
  if (seq > lastFolded) replaceFileSync(path.join(folder, DATABASE_FILE), database.export(), { flush: true });
}

async function work(job: DatabaseJob & { id: number }): Promise<DatabaseReply> {
  try {
    const records = withDatabase(await sqlJs, job.folder, (database, lastFolded) =>
      job.kind === "read"
        ? read(database, lastFolded, job.after)
        : fold(database, lastFolded, job.folder, job.segments),
    );
    return { id: job.id, records: records ?? "" };
  } catch (error) {
    return { id: job.id, error: messageOf(error) };
  }
}

parentPort?.on("message", (job: DatabaseJob & { id: number }) => {
  void work(job).then((reply) => parentPort?.postMessage(reply));
});
