// Installs the peers on first use, outside the project. DBOS needs PostgreSQL: from conda-forge if
// micromamba is there, or else from the PATH.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { inWorkspace, timeNode } from "../stepsKit.mjs";

const FOLDER = process.env.DWF_BENCH_PEERS ?? path.join(os.tmpdir(), "dwf-bench-peers");
const NOBODY = 65534;
const NO_TRACING = {
  LANGSMITH_TRACING: "false",
  LANGSMITH_TRACING_V2: "false",
  LANGCHAIN_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
};

const run = (program, args, options) =>
  execFileSync(program, args, { cwd: FOLDER, stdio: "pipe", ...options });

function install() {
  fs.cpSync(import.meta.dirname, FOLDER, { recursive: true });
  run("npm", ["install", "--no-audit", "--no-fund"]);
}

function postgresPrograms() {
  const prefix = path.join(FOLDER, "postgres");
  try {
    if (!fs.existsSync(prefix))
      run("micromamba", ["create", "-y", "-p", prefix, "-c", "conda-forge", "postgresql"]);
    return path.join(prefix, "bin");
  } catch {
    return "";
  }
}

async function startPostgres() {
  const programs = postgresPrograms();
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  probe.close();
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-bench-postgres-"));
  // PostgreSQL does not run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) fs.chownSync(cwd, NOBODY, NOBODY);
  const pg = (program, ...args) =>
    run(path.join(programs, program), ["-D", "data", ...args], { ...user, cwd });
  pg("initdb", "-U", "bench", "-A", "trust", "--no-sync");
  pg("pg_ctl", "-l", "log", "-o", `-h 127.0.0.1 -p ${port} -k ''`, "start");
  const stop = () => {
    pg("pg_ctl", "-m", "immediate", "stop");
    fs.rmSync(cwd, { recursive: true });
  };
  return { url: `postgresql://bench@127.0.0.1:${port}/postgres`, stop };
}

const timerFor = (file, url) => async (cwd, workload, steps, timeout) => {
  const id = randomUUID();
  const options = { cwd, env: { ...process.env, ...NO_TRACING } };
  const launch = (phase, more) =>
    timeNode([path.join(FOLDER, file), JSON.stringify({ phase, steps, id, url })], { ...options, ...more });
  if (workload === "resume") await launch("crash", { dies: true });
  return (await launch(workload, { timeout, killSignal: "SIGKILL" })).ms;
};

export async function setUpPeers() {
  let postgres;
  const peers = { ready: [], missing: [], stop: () => postgres?.stop() };
  const setUps = {
    DBOS: async () => timerFor("dbos.mjs", (postgres = await startPostgres()).url),
    "LangGraph.js": () => timerFor("langgraph.mjs"),
  };
  let installing;
  for (const [name, setUp] of Object.entries(setUps)) {
    try {
      await (installing ??= Promise.resolve().then(install));
      const time = await setUp();
      // Also creates DBOS's schema, outside any measured process.
      await inWorkspace(({ cwd }) => time(cwd, "chain", 1));
      peers.ready.push({ name, time });
    } catch (error) {
      console.error(`${name} could not be set up, so it is not measured: ${error.message}`);
      peers.missing.push(name);
    }
  }
  return peers;
}
