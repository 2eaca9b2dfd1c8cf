// The process that owns a detached run. `runs/detached.ts` starts it, and is the other end of these messages.
import { messageOf } from "../../base/errors";
import { Refusal } from "../../protocol/errors";
import type { OwnedRun, ResumeDecision, RunListener, Runs } from "../../runs/api";
import type { FromOwner, Order, ToOwner } from "../../runs/detached";
import { withServers } from "../mcpClient/withServers";
import { openProject } from "../project";
import { stopOnSignalsOrTimeout } from "../stopping";
import type { RunFlags } from "../settings";
import { startSqlite } from "../sqlite";
import { EXIT } from "../terminal";

/** The starter may have gone, which changes nothing for a run that has begun. */
const tell = (message: FromOwner) => void process.send!(message, undefined, undefined, () => {});

function nextMessage<Type extends ToOwner["type"]>() {
  return new Promise<Extract<ToOwner, { type: Type }>>((resolve, reject) => {
    process.once("message", resolve);
    process.once("disconnect", () => reject(new Refusal("Nobody is waiting for this run.")));
  });
}

const askStarter: ResumeDecision = async (...about) => {
  tell({ type: "decide", about });
  return (await nextMessage<"decided">()).options;
};

function carryOut(runs: Runs, order: Order, listener: RunListener): Promise<OwnedRun> {
  switch (order.kind) {
    case "start":
      return runs.start(order.launch, listener);
    case "amend":
      return runs.amend(order.runId, order.launch, order.commands, listener);
    case "resume":
      return runs.resume(order.runId, askStarter, listener);
  }
}

async function ownToItsEnd(order: Order, flags: RunFlags): Promise<void> {
  const { runs } = openProject(flags);
  let announce: RunListener = () => {};
  const first = new Promise<Parameters<RunListener>>((resolve) => (announce = (...batch) => resolve(batch)));
  const run = await carryOut(runs, order, (events, state) => announce(events, state));
  stopOnSignalsOrTimeout(runs, run, flags);
  const [[event], state] = await first;
  tell({ type: "started", event: event!, state });
  await run.settled;
}

export async function own(): Promise<number> {
  if (!process.send) throw new Refusal('That command is not for people. Use "dwf run --detach".');
  startSqlite();
  const { order, flags } = await nextMessage<"order">();
  try {
    await withServers({ ...flags, detach: false }, (connected) => ownToItsEnd(order, connected));
    return EXIT.ok;
  } catch (error) {
    tell({ type: "refused", message: messageOf(error) });
    return EXIT.refused;
  }
}
