import { commandsAdded, isEmptyFill, waitingHole } from "../../app/fill";
import { messageOf } from "../../base/errors";
import { Refusal } from "../../protocol/errors";
import type { OpenHole, RunOrigin } from "../../protocol/events";
import type { Json } from "../../base/json";
import type { ControlRequest } from "../../runs/api";
import { readSource } from "../../app/scripts/sourceFile";
import { loadCompiler } from "../compiler";
import { compileToRun } from "../scriptFile";
import { EXIT, hasKeyboard, labelled, oneLine, print, requireApproval } from "../terminal";
import { findRun } from "../workspaceRuns";

function orRefuse<Value>(preface: string, make: () => Value): Value {
  try {
    return make();
  } catch (error) {
    throw new Refusal(`${preface}: ${messageOf(error)}`);
  }
}

function valueFill({ holeId }: OpenHole, file: string): ControlRequest {
  const text = readSource(file);
  return {
    kind: "fillValue",
    holeId,
    value: orRefuse(`${file} is not JSON`, () => JSON.parse(text) as Json),
  };
}

async function codeFill(origin: RunOrigin, { holeId, name }: OpenHole, file: string, yes?: boolean) {
  const body = readSource(file);
  if (isEmptyFill(body))
    throw new Refusal(`${file} has no statements (fill_unchanged). Write the hole's body in it.`);
  const filled = orRefuse(file, () => loadCompiler().fillHole(origin.script.source, holeId, body));
  const script = compileToRun(`${origin.name} (with the fill)`, filled);
  const commands = commandsAdded(origin.script, script);
  print(
    labelled([
      ["Hole", [oneLine(name)]],
      ["Code", [body.trim()]],
      ["New commands", commands.length > 0 ? commands : ["none"]],
    ]),
  );
  // With nobody to ask, naming the file is the approval, unless its code would run something new.
  if (commands.length > 0 || hasKeyboard()) await requireApproval("Go on with this code?", yes);
  return { kind: "fillCode", holeId, baseHash: origin.scriptHash, script } satisfies ControlRequest;
}

export async function fill(run: string, wanted: string, file: string, { yes }: { yes?: boolean }) {
  const { runs, runId } = await findRun(run);
  const { state } = await runs.load(runId);
  const hole = waitingHole(state, wanted);
  const request = /\.json$/i.test(file)
    ? valueFill(hole, file)
    : await codeFill(state.origin!, hole, file, yes);
  await runs.control(runId, request);
  print(`Filled "${oneLine(hole.name)}".`);
  return EXIT.ok;
}
