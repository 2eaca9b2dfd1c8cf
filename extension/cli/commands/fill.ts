import { applyFill, prepareFill, waitingHole } from "../../app/fill";
import { readSource } from "../../app/scripts/sourceFile";
import { messageOf } from "../../base/errors";
import type { Json } from "../../base/json";
import { Refusal } from "../../protocol/errors";
import { findRun } from "../project";
import { EXIT, plainLine, print } from "../terminal";

function valueIn(file: string, text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch (error) {
    throw new Refusal(`${file} is not JSON: ${messageOf(error)}`);
  }
}

export async function fill(run: string, wanted: string, file: string, flags: { yes?: boolean }) {
  const { runId, ...project } = await findRun(run, flags);
  const { holeId, name } = waitingHole((await project.runs.load(runId)).state, wanted);
  const text = readSource(file);
  if (/\.json$/i.test(file))
    await project.runs.control(runId, { kind: "fillValue", holeId, value: valueIn(file, text) });
  else await applyFill(project, await prepareFill(project, runId, holeId, text));
  print(`Filled "${plainLine(name)}".`);
  return EXIT.ok;
}
