// A throwaway code-server on loopback, with no gallery, telemetry or updates.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { writeFiles } from "./workspace.mjs";

/** The program that the environment variable names, or else the one on PATH. */
export function locate(name, variable) {
  return (
    process.env[variable] ??
    process.env.PATH.split(path.delimiter)
      .map((folder) => path.join(folder, name))
      .find(fs.existsSync)
  );
}

function invocation(home, extensionsDir) {
  const bin = locate("code-server", "CODE_SERVER");
  if (!bin) throw new Error("code-server was not found. Put it on PATH, or name it in CODE_SERVER.");
  writeFiles(home, { "config.yaml": "auth: none\n" });
  return {
    bin,
    args: [
      "--config",
      path.join(home, "config.yaml"),
      "--user-data-dir",
      path.join(home, "data"),
      "--extensions-dir",
      extensionsDir,
      "--disable-telemetry",
      "--disable-update-check",
    ],
    // conda-forge's launcher runs the first `node` on PATH, so the one it ships with goes first.
    env: {
      ...process.env,
      PATH: path.dirname(bin) + path.delimiter + process.env.PATH,
      EXTENSIONS_GALLERY: "{}",
      XDG_DATA_HOME: home,
      TMPDIR: home,
      NODE_TEST_CONTEXT: undefined,
      VSCODE_IPC_HOOK_CLI: undefined,
    },
  };
}

export function installExtensions(home, extensionsDir, packages) {
  const { bin, args, env } = invocation(home, extensionsDir);
  execFileSync(bin, [...args, ...packages.flatMap((file) => ["--install-extension", file])], { env });
}

export async function startCodeServer({ home, extensionsDir, askTrust, extraEnv }) {
  const { bin, args, env } = invocation(home, extensionsDir);
  const flags = [
    "--bind-addr",
    "127.0.0.1:0",
    "--disable-proxy",
    // A page's last message is sometimes lost as it unloads, and its host would then wait five minutes for it to
    // come back. A host that hangs still never exits.
    "--reconnection-grace-time",
    "10",
    ...(askTrust ? [] : ["--disable-workspace-trust"]),
  ];
  const server = spawn(bin, [...args, ...flags], { env: { ...env, ...extraEnv }, detached: true });
  const kill = () =>
    server.exitCode === null && server.signalCode === null && process.kill(-server.pid, "SIGKILL");
  process.once("exit", kill);
  let output = "";
  const url = await new Promise((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        const match = (output += chunk).match(/listening on (http:\S+)\s/);
        if (match) resolve(match[1]);
      });
    }
    server.on("error", reject).on("exit", () => reject(new Error(`code-server exited:\n${output}`)));
  });
  return {
    url,
    /** The latest one, whose window is the one opened last. */
    extensionHostPid: () =>
      Number([...output.matchAll(/<(\d+)> Launched Extension Host Process/g)].at(-1)[1]),
    async close() {
      process.off("exit", kill);
      if (kill()) await once(server, "exit");
    },
  };
}
