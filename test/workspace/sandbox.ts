import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { onTestFinished } from "vitest";
import { createWorld } from "../../extension/workspace/world";

export const hash = (content) => createHash("sha256").update(content).digest("hex");
export const onWindows = process.platform === "win32";
export const failure = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, got ${JSON.stringify(value)}`)),
    (error) => error,
  );

/** A throwaway workspace, with room beside it for files that are outside. */
export function sandbox(files = {}, options = {}) {
  const parent = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), "dwf-world-")));
  onTestFinished(() => fs.rmSync(parent, { recursive: true, force: true }));
  const root = path.join(parent, "my 项目");
  fs.mkdirSync(root);
  const at = (name) => path.join(root, name);
  const write = (contents) => {
    for (const [name, content] of Object.entries(contents)) {
      fs.mkdirSync(path.dirname(at(name)), { recursive: true });
      fs.writeFileSync(at(name), content);
    }
  };
  write(files);

  const identity = ["user.name=Test 作者", "user.email=test@example.com", "commit.gpgsign=false"];
  const git = (...args) =>
    execFileSync("git", [...identity.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: root,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const commit = (message = "Commit") => {
    if (!fs.existsSync(at(".git"))) git("init", "-b", "main");
    git("add", ".");
    git("commit", "-m", message);
  };

  const unsaved = new Map();
  const buffers = {
    unsavedText: (file) => unsaved.get(file),
    unsavedPaths: () => [...unsaved.keys()],
    replaceUnsavedText: async (file, text) => void unsaved.set(file, text),
  };
  const stored = new Map();
  const changes = [];
  const recorder = {
    blobs: {
      put: async (bytes) => (stored.set(hash(bytes), bytes), hash(bytes)),
      get: async (key) => stored.get(key),
    },
    onChange: async (change) => void changes.push(change),
  };

  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const open = (folder = ".") => {
    const checkpoints = { home: path.join(parent, "home"), folder: path.join(parent, "home", "store") };
    const world = createWorld({ root: at(folder), ripgrepPath: rgPath, buffers, checkpoints, ...options });
    return { world, call: async (op, ...args) => (await world.perform({ op, args }, stop.signal)).value };
  };
  const { world, call } = open();
  return {
    ...{ world, call, open, stop, at, write, git, commit, unsaved, recorder, changes },
    read: (name) => fs.readFileSync(at(name), "utf8"),
    edit: (name, oldText, newText) => world.editFile(world.locate(name), oldText, newText, recorder),
    put: (name, content) => world.writeFile(world.locate(name), content, recorder),
  };
}
