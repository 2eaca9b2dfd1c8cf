// Qwen Code, which is installed on first use, outside the project.
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";

const PEER_PACKAGE = "@qwen-code/qwen-code";
const PEER_VERSION = "0.24.4";
const PEER_FOLDER = path.join(
  process.env.DWF_BENCH_PEERS ?? path.join(os.tmpdir(), "dwf-bench-peers"),
  "qwen",
);
/** Another agent's program gets no network but loopback, where the mock is. */
export const LOOPBACK_ONLY = [
  "unshare",
  "--net",
  ...(process.getuid?.() ? ["--map-root-user"] : []),
  "sh",
  "-c",
  'ip link set lo up && exec "$@"',
  "sh",
];

export const run = async ([program, ...args]) => (await promisify(execFile)(program, args)).stdout;

/** Its script, and a Node that can run it. */
export async function findQwen() {
  const node22 = process.env.DWF_BENCH_NODE_22 ?? (parseInt(process.versions.node) >= 22 && process.execPath);
  if (!node22) throw new Error("it needs Node 22. Set DWF_BENCH_NODE_22 to its path.");
  await run([...LOOPBACK_ONLY, "true"]);
  const cli = path.join(PEER_FOLDER, "node_modules", PEER_PACKAGE, "cli.js");
  if (!fs.existsSync(cli))
    await run([
      "npm",
      "install",
      "--ignore-scripts",
      "--prefix",
      PEER_FOLDER,
      `${PEER_PACKAGE}@${PEER_VERSION}`,
    ]);
  return [cli, node22];
}
