// The secret filter over real packages: how fast it is, and what it blots that it should not.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { count, ROOT } from "./stepsKit.mjs";
import { filesUnder, loadWorld } from "./workspaceKit.mjs";

const PACKAGES = ["typescript", "playwright-core", "eslint", "prettier", "undici", "@types/node", "@azure"];
const TEXT = /\.([cm]?[jt]s|json|md|ya?ml|html|css)$/;

export default async function secretsBench() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-bench-"));
  try {
    const filter = await (await loadWorld(folder)).createWorld({ root: folder }).secretFilter();
    const packages = process.env.DWF_PACKAGES?.split(",") ?? PACKAGES;
    const files = packages.flatMap((name) => filesUnder(path.join(ROOT, "node_modules", name)));
    let [characters, ms, blots] = [0, 0, 0];
    for (const file of files.filter((name) => TEXT.test(name))) {
      const text = fs.readFileSync(file, "utf8");
      const start = performance.now();
      const filtered = filter(text);
      ms += performance.now() - start;
      characters += text.length;
      for (const [place] of filtered === text
        ? []
        : filtered.matchAll(/.{0,50}\[secret left out\].{0,20}/g)) {
        blots++;
        console.error(`  ${path.relative(ROOT, file)}: ${place.trim()}`);
      }
    }
    const size = `${count(Math.round(characters / 1e6))} MB of installed packages`;
    return [
      { workload: `The secret filter, over ${size}`, ours: characters / ms / 1000, unit: "MB/s" },
      { workload: `What it blots in those ${size}`, ours: blots, unit: "passages" },
    ];
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
