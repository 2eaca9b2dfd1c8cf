// DBOS on PostgreSQL, with the default durability of both.
import { DBOS } from "@dbos-inc/dbos-sdk";
import { drive, finish, job, readFile } from "./work.mjs";

DBOS.setConfig({
  name: "bench",
  // A launch recovers only its own version's workflows, so one that was given up stays out of later runs.
  applicationVersion: job.id,
  systemDatabaseUrl: job.url,
  systemDatabasePoolSize: 20,
  runAdminServer: false,
  enableOTLP: false,
  tracingEnabled: false,
  logLevel: "error",
});
const step = DBOS.registerStep(readFile, { name: "step" });
const flow = DBOS.registerWorkflow(() => drive(step), { name: "flow" });
await DBOS.launch();
const handle =
  job.phase === "resume"
    ? DBOS.retrieveWorkflow(job.id)
    : await DBOS.startWorkflow(flow, { workflowID: job.id })();
finish(await handle.getResult({ pollingIntervalMs: 20 }));
