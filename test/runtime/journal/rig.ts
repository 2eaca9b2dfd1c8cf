import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import { Databases } from "../../../extension/runtime/journal/database";
import { readJournal } from "../../../extension/runtime/journal/reader";
import { JournalWriter } from "../../../extension/runtime/journal/writer";
import { DIST } from "../../support/project";

const databases = new Databases(DIST);

export const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}`);

/** Every file under a folder, with its bytes. */
export function contentsOf(folder: string): Record<string, string> {
  const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => fs.statSync(path.join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(folder, name), "base64")]));
}

export function rewrite(file: string, change: (text: string) => string): void {
  fs.writeFileSync(file, change(fs.readFileSync(file, "latin1")), "latin1");
}

/** An empty run folder, whose journal holds only logs. */
export function journal() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-journal-"));
  const failures: unknown[] = [];
  const writers: JournalWriter[] = [];
  onTestFinished(async () => {
    for (const writer of writers) await writer.close();
    fs.rmSync(folder, { recursive: true });
  });
  return {
    folder,
    failures,
    at: (name: string) => path.join(folder, name),
    names: () => fs.readdirSync(folder).sort(),
    read: async (after?: number) =>
      (await readJournal(folder, databases, after)).map((event) => event.type === "log" && event.message),
    open(lastSeq = 0, smallestFoldBytes?: number) {
      const onFailure = (error: unknown) => failures.push(error);
      const writer = new JournalWriter({ folder, lastSeq, databases, onFailure, smallestFoldBytes });
      writers.push(writer);
      const log = (...messages: string[]) => {
        for (const message of messages) writer.append({ type: "log", message });
        return writer;
      };
      return Object.assign(writer, { log });
    },
  };
}
