import { isOnWorktree } from "../../facade/members";
import { holeBody, type FacadeCall, type SiteCall } from "../../sites";
import { literalText } from "../../syntax";
import type { Frame } from "./frame";
import { spawn } from "./functions";
import { SLOT } from "./heap";
import { join } from "./promises";
import type { Cell, HeapObject, Value } from "./solver";

export function facadeCall(frame: Frame, found: FacadeCall, receiver: Value, args: Value[]): Value {
  const { heap } = frame;
  const { call } = found;
  const site = found as SiteCall;
  switch (found.kind) {
    case "actor": {
      const actor: HeapObject = { kind: "actor" };
      frame.emit({ kind: "actor", site, actor, worktree: heap.load(args[1], "worktree"), frame });
      return heap.chosenBy(heap.holding(actor), [heap.derive(args)]);
    }
    case "ask":
      return issue(frame, site, heap.chosenBy(heap.derive(args), [receiver]), receiver);
    case "worktree":
      return heap.chosenBy(heap.holding({ kind: "worktree", made: { site, frame } }), [heap.derive(args)]);
    case "world-read":
      if (!isOnWorktree(found.member)) return issue(frame, site, heap.derive(args));
      return issue(frame, site, heap.chosenBy(heap.derive(args), [receiver]), receiver);
    case "question":
    case "sleep":
      return issue(frame, site, heap.derive(args));
    case "hole": {
      let result: Value;
      frame.block(undefined, () => {
        frame.emit({
          kind: "phase",
          call,
          name: literalText(call.arguments[0])?.trim() ?? "",
          holeId: site.id,
        });
        result = holeBody(call)
          ? frame.invoke(call, args.at(-1), { values: [] })
          : issue(frame, site, heap.derive(args));
      });
      return result;
    }
    case "join":
      return join(frame, site, args[0]);
    case "artifact":
      frame.emit({ kind: "hazard" });
      heap.taint(heap.derive(args), frame.interpreter.published);
      return heap.opaque();
    case "report":
      return void heap.taint(heap.derive(args), frame.interpreter.published);
    case undefined:
      return helperCall(frame, found, args);
  }
}

function helperCall(frame: Frame, { call, member }: FacadeCall, args: Value[]): Value {
  if (member === "channel") return frame.heap.holding({ kind: "stream" });
  if (member === "future") return spawn(frame, () => frame.invoke(call, args[0], { values: [] }));
  if (member === "phase")
    frame.emit({ kind: "phase", call, name: literalText(call.arguments[0])?.trim() ?? "" });
  return undefined;
}

export function issue(frame: Frame, site: SiteCall, input: Value, receiver?: Value): Cell {
  const { heap } = frame;
  const promise: HeapObject = { kind: "promise" };
  const output = heap.field(promise, SLOT.value);
  heap.add(output, { kind: "opaque" });
  // An error can quote the answer, but is not that answer passed on.
  heap.flow(output, heap.field(promise, SLOT.error), "deciding");
  frame.emit({ kind: "issue", site, input, receiver, output, promise, frame });
  return heap.holding(promise);
}
