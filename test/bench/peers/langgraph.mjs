// The functional API on SqliteSaver, with "sync" durability: a step is written before the next starts.
import { entrypoint, task } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { drive, finish, job, readFile } from "./work.mjs";

const checkpointer = SqliteSaver.fromConnString(`${job.id}.db`);
const step = task("step", readFile);
const flow = entrypoint({ name: "flow", checkpointer }, () => drive(step));
const config = { configurable: { thread_id: job.id }, durability: "sync" };
finish(await flow.invoke(job.phase === "resume" ? null : {}, config));
