// The only code that loads sql.js. It runs on a worker thread, since a fold rewrites a whole file.
import fs from "node:fs";
import path from "node:path";
import { parentPort } from "node:worker_threads";
import initSqlJs, { type Database } from "sql.js";
import { messageOf } from "../../base/errors";
import type { DatabaseJob, DatabaseReply } from "./database";
import { replaceFileSync } from "../../base/files";
import { checkFormat, CHECKSUM_LENGTH, DATABASE_FILE, FORMAT_VERSION, recordsAfter } from "./format";
import { PAGE_BYTES, SCHEMA } from "./schema";
import { readSegments } from "./tail";

const BATCH_RECORDS = 256;
const INSERT = `INSERT INTO dwf_event VALUES (
  ?1, CAST(substr(?2, 1, ${CHECKSUM_LENGTH}) AS TEXT), CAST(substr(?2, ${CHECKSUM_LENGTH + 2}) AS TEXT))`;
const SELECT_BATCH = `SELECT count(*), CAST(group_concat(checksum || ' ' || body || char(10), '') AS BLOB)
  FROM (SELECT * FROM dwf_event WHERE seq > ?1 AND seq <= ?1 + ${BATCH_RECORDS} ORDER BY seq)`;

const ready = initSqlJs({ locateFile: (name) => path.join(__dirname, name) }).then((sql) => {
  const blank = new sql.Database();
  blank.exec(SCHEMA);
  return { sql, blankFile: blank.export() };
});

function numberFrom(database: Database, query: string): number {
  return Number(database.exec(query)[0]?.values[0]?.[0]);
}

/**
 * The file's bytes, followed by `room` zeros, which SQLite ignores. Without them, sql.js would copy the whole
 * database each time it grew.
 */
function readWithRoom(file: string, blankFile: Uint8Array, room: number): Buffer {
  if (!fs.existsSync(file)) return Buffer.concat([blankFile], blankFile.length + room);
  const descriptor = fs.openSync(file, "r");
  try {
    const bytes = Buffer.alloc(fs.fstatSync(descriptor).size + room);
    fs.readSync(descriptor, bytes);
    return bytes;
  } finally {
    fs.closeSync(descriptor);
  }
}

async function withDatabase<Result>(
  folder: string,
  room: number,
  use: (database: Database, lastFolded: number) => Result,
): Promise<Result> {
  const { sql, blankFile } = await ready;
  const database = new sql.Database(readWithRoom(path.join(folder, DATABASE_FILE), blankFile, room));
  try {
    database.exec("PRAGMA journal_mode = OFF; PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF");
    checkFormat(numberFrom(database, "PRAGMA user_version"));
    return use(database, numberFrom(database, "SELECT last_seq FROM dwf_fold"));
  } finally {
    database.close();
  }
}

const read = (folder: string, after: number) =>
  withDatabase(folder, 0, (database, lastFolded) => {
    const select = database.prepare(SELECT_BATCH);
    const batches: Uint8Array<ArrayBuffer>[] = [];
    for (let seq = after; seq < lastFolded; seq += BATCH_RECORDS) {
      const [count, batch] = select.get([seq]);
      if (count !== Math.min(BATCH_RECORDS, lastFolded - seq)) throw new Error("records are missing");
      batches.push(batch as Uint8Array<ArrayBuffer>);
    }
    return batches;
  });

async function fold(folder: string, segments: string[]): Promise<void> {
  const tail = await readSegments(folder, segments);
  const tailBytes = tail.reduce((total, record) => total + record.length, 0);
  return withDatabase(
    folder,
    Math.ceil((tailBytes * 1.1) / PAGE_BYTES) * PAGE_BYTES,
    (database, lastFolded) => {
      const insert = database.prepare(INSERT);
      let seq = lastFolded;
      database.exec("BEGIN");
      for (const record of recordsAfter(seq, tail)) insert.run([++seq, record]);
      if (seq === lastFolded) return;
      // It may have been begun in an older format, and now holds events that an older release would misread.
      database.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
      database.run("UPDATE dwf_fold SET last_seq = ?", [seq]).exec("COMMIT");
      const size = numberFrom(database, "PRAGMA page_count") * numberFrom(database, "PRAGMA page_size");
      replaceFileSync(path.join(folder, DATABASE_FILE), database.export().subarray(0, size), { flush: true });
    },
  );
}

parentPort?.on("message", ({ id, ...job }: DatabaseJob & { id: number }) => {
  const reply = (message: DatabaseReply) =>
    parentPort?.postMessage(
      message,
      message.batches?.map((batch) => batch.buffer),
    );
  (job.kind === "read" ? read(job.folder, job.after) : fold(job.folder, job.segments)).then(
    (batches) => reply({ id, batches: batches ?? undefined }),
    (error: unknown) => reply({ id, error: messageOf(error) }),
  );
});
