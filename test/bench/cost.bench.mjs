// What whole jobs cost in requests and tokens, beside Qwen Code's workflows on the same scripted model.
import path from "node:path";
import { findQwen, LOOPBACK_ONLY, run } from "../support/qwen.mjs";
import { JOBS } from "./cost/jobs.mjs";

export const scripted = true;

const PEER = "Qwen Code";
const MEASURE = [process.execPath, path.join(import.meta.dirname, "cost/measure.mjs")];
const CACHES = { automatic: "an automatic prefix cache", anthropic: "Anthropic's cache" };
const TITLES = {
  review: "Review 40 files",
  migration: "Migrate and check 16 files",
  fixTests: "Fix 3 failing tests",
};

const measure = async (command) => JSON.parse(await run(command));

function notMeasured(error) {
  console.error(`${PEER} is not measured: ${error.message}`);
}

function rowsOf(workload, ours, theirs, { requests, underPeer = 2, floor, overFloor }) {
  const beside = (figure) => theirs && { baseline: theirs[figure], baselineName: PEER };
  return [
    {
      ...{ workload: `${workload}: requests`, ours: ours.requests, unit: "requests", ...beside("requests") },
      ...(requests && { target: `≤ ${requests}`, met: ours.requests <= requests }),
    },
    {
      ...{ workload: `${workload}: cost`, ours: ours.cost, unit: "input tokens' worth", ...beside("cost") },
      ...(theirs && { target: `≥ ${underPeer}x under`, met: theirs.cost >= underPeer * ours.cost }),
    },
    floor && {
      ...{ workload: `${workload}: cost over the floor`, ours: ours.cost / floor, unit: "x" },
      ...(overFloor && { target: `≤ ${overFloor}x`, met: ours.cost <= overFloor * floor }),
    },
  ].filter(Boolean);
}

async function jobRows(job, cache, peer) {
  const workload = `${TITLES[job]}, ${CACHES[cache]}`;
  const ours = await measure([...MEASURE, job, cache]);
  const theirs =
    peer && (await measure([...LOOPBACK_ONLY, ...MEASURE, job, cache, ...peer]).catch(notMeasured));
  if (job === "review") {
    const { floor, again } = JOBS.review;
    return [
      ...rowsOf(workload, ours[0], theirs?.[0], { requests: 40, underPeer: 2.5, floor, overFloor: 1.35 }),
      ...rowsOf(`${workload}, again after one edit`, ours[1], theirs?.[1], {
        requests: 1,
        floor: again.floor,
      }),
    ];
  }
  const hit = 100 * ours[0].leastHit;
  const hitRow = {
    workload: `${workload}: least share of earlier text read from the cache`,
    ours: hit,
    unit: "%",
  };
  return [...rowsOf(workload, ours[0], theirs?.[0], {}), { ...hitRow, target: "≥ 95%", met: hit >= 95 }];
}

async function expertRow() {
  const [[alone], [expert]] = [
    await measure([...MEASURE, "smallChange", "automatic"]),
    await measure([...MEASURE, "expert", "automatic"]),
  ];
  return {
    ...{ workload: "The Expert Workflow on a one-task change", ours: expert.requests, unit: "requests" },
    ...{
      baseline: alone.requests,
      baselineName: "one subagent",
      target: "≤ 2x",
      met: expert.requests <= 2 * alone.requests,
    },
  };
}

export default async ({ quick }) => {
  const peer = quick ? undefined : await findQwen().catch(notMeasured);
  const rows = [];
  for (const job of Object.keys(TITLES))
    for (const cache of Object.keys(CACHES)) rows.push(...(await jobRows(job, cache, peer)));
  return [...rows, await expertRow()];
};
