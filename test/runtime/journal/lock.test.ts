import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { acquireLock, hasOwner } from "../../../extension/runtime/journal/lock";
import { journal } from "./rig";

const acquire = (folder: string, home = folder) => acquireLock(folder, home, (socket) => socket.destroy());

test("of many who want a free run, exactly one gets it, each time it is freed", async () => {
  const { folder } = journal();
  for (let round = 0; round < 12; round++) {
    const attempts = await Promise.allSettled(Array.from({ length: 8 }, () => acquire(folder)));
    const won = attempts.filter((attempt) => attempt.status === "fulfilled");
    const refusals = attempts.flatMap((attempt) =>
      attempt.status === "rejected" ? attempt.reason.message : [],
    );
    expect(refusals).toEqual(Array(7).fill(expect.stringContaining(`in process ${process.pid}`)));
    expect(await hasOwner(folder)).toBe(true);
    won[0].value.release();
    expect(await hasOwner(folder)).toBe(false);
  }
});

test("a lock file that a power cut emptied holds nothing", async () => {
  const { folder, at } = journal();
  fs.writeFileSync(at("lock-1.json"), "");
  expect(await hasOwner(folder)).toBe(false);
  (await acquire(folder)).release();
});

test("a lock that cannot be read is not taken for a free one", async () => {
  const { folder, at } = journal();
  fs.mkdirSync(at("lock-1.json"));
  await expect(acquire(folder)).rejects.toThrow("Cannot lock run");
});

test("a store whose path is too long for a socket still locks", async () => {
  const { folder } = journal();
  const lock = await acquire(folder, path.join(folder, "很长".repeat(30)));
  expect(await hasOwner(folder)).toBe(true);
  lock.release();
});
