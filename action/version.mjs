// Prints a hash of what dwf is built from. An action is downloaded with no history, and its ref may be a branch.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const sources = ["extension", "language-server", "webview-ui", "scripts"].flatMap((folder) =>
  fs.readdirSync(path.join(root, folder), { recursive: true }).map((name) => path.join(folder, name)),
);
const hash = createHash("sha256");
for (const name of [...sources.sort(), "esbuild.config.mjs", "package.json", "package-lock.json"]) {
  const file = path.join(root, name);
  if (fs.statSync(file).isFile()) hash.update(`${name}\0`).update(fs.readFileSync(file));
}
console.log(`hash=${hash.digest("hex")}`);
