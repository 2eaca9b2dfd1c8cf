// Checkpoints of a large repository: their time beside `git status`, and the space that they take.
import { execFile } from "node:child_process";
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { count } from "./stepsKit.mjs";
import { kilobytesIn, loadWorld, makeRepository, sideBySide } from "./workspaceKit.mjs";

const COMMANDS = 20;

export default async function checkpointsBench({ quick }) {
  const fileCount = quick ? 5000 : 50_000;
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-bench-"));
  const [root, store] = [path.join(folder, "repository"), path.join(folder, "store")];
  const run = async (program, ...args) => (await promisify(execFile)(program, args, { cwd: root })).stdout;
  try {
    await makeRepository(root, fileCount, run);
    const { createWorld } = await loadWorld(folder);
    const { checkpoints } = createWorld({ root, checkpoints: { home: store, folder: store } });
    const take = () => checkpoints.take("run");
    const status = () => run("git", "status", "--porcelain", "-uall");
    const files = `${count(fileCount)} files`;
    let edits = 0;
    const edit = () => fs.appendFileSync(path.join(root, "package0/module0/file1.ts"), `// ${++edits}\n`);
    const besideStatus = (workload, [ours, baseline]) => ({
      ...{ workload, ours, baseline, baselineName: "git status", unit: "ms" },
      ...{ target: "within 2x", met: ours <= 2 * baseline },
    });

    const start = performance.now();
    const first = await take();
    const rows = [
      { workload: `The first checkpoint, ${files}`, ours: performance.now() - start, unit: "ms" },
    ];
    rows.push(besideStatus(`A checkpoint, ${files}, none changed`, await sideBySide(take, status)));
    rows.push(
      besideStatus(`A checkpoint, ${files}, one changed`, await sideBySide(() => (edit(), take()), status)),
    );
    assert.equal((await checkpoints.compare(first, await take())).files.length, 1);

    async function growth(command) {
      const before = await kilobytesIn(store);
      for (let done = 0; done < COMMANDS; done++) await take().then(command).then(take);
      return (await kilobytesIn(store)) - before;
    }
    const [idle, busy] = [await growth(() => {}), await growth(edit)];
    return [
      ...rows,
      {
        workload: `Store growth, ${COMMANDS} commands that change nothing`,
        ours: idle,
        unit: "kB",
        target: "none",
        met: idle === 0,
      },
      {
        workload: `Store growth, ${COMMANDS} commands that each change one of ${files}`,
        ours: busy,
        unit: "kB",
      },
    ];
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
