// These need a folder on a file system that shares the blocks of a copy, such as btrfs or XFS, in DWF_SHARING_FOLDER.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WORKTREE_CAPS } from "../../extension/workspace/limits";
import { override, setUp } from "./setUp";

const FOLDER = process.env.DWF_SHARING_FOLDER;
const BYTES = 2 ** 25;

async function setUpThere() {
  override(WORKTREE_CAPS, "copied", { bytes: 1000, files: 1000 });
  vi.stubEnv("TMPDIR", FOLDER);
  const w = await setUp({ ".gitignore": "dep\n" }, { "dep/z/big": randomBytes(BYTES) }).finally(() =>
    vi.unstubAllEnvs(),
  );
  // Neither can show whether blocks are shared.
  fs.mkdirSync(w.at("dep/a"));
  fs.symlinkSync("z", w.at("dep/b"));
  return w;
}

describe.skipIf(!FOLDER)("where blocks are shared", () => {
  test("a folder past the limit is copied, takes no room, and is each worktree's own", async () => {
    const w = await setUpThere();
    const free = () => fs.statfsSync(FOLDER).bavail * fs.statfsSync(FOLDER).bsize;
    const original = fs.readFileSync(w.at("dep/z/big"));
    await w.tree("flush").sh("sync -f .");
    const before = free();
    for (const name of ["1", "2", "3"])
      expect(
        await w
          .tree(name)
          .sh(`printf ${name} 1<> dep/z/big; head -c 1 dep/z/big; wc -c < dep/z/big; sync -f .`),
      ).toBe(`${name}${BYTES}\n`);
    expect([await w.folders(), w.session.state.foldersLeftOut]).toEqual([3, []]);
    expect(before - free()).toBeLessThan(BYTES / 4);
    expect(fs.readFileSync(w.at("dep/z/big")).equals(original)).toBe(true);
  });

  test("it is left out if the store is on another file system", async () => {
    const w = await setUpThere();
    const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "dwf-home-")));
    onTestFinished(() => fs.rmSync(home, { recursive: true }));
    const session = await w.open({ home });
    expect([await session.tree("w").sh("ls"), session.state.foldersLeftOut]).toEqual(["", ["dep"]]);
  });
});
