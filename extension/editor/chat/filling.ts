import { t } from "@vscode/l10n";
import { authorTool } from "../../app/authoring/authorTools";
import { section } from "../../app/authoring/briefing";
import { openHoles } from "../../app/fill";
import { Refusal } from "../../protocol/errors";
import { type CodeFill, confirmFill, prepareFill } from "../holes/codeFill";
import { AT_A_HOLE } from "../runs/runFilters";
import { converse, authorContextOf } from "./conversation";
import { runText } from "./english";
import { inert, type Turn } from "./turn";
import { stateOf } from "./workspace";

/** `/fill [RUN] [HOLE] [wishes]`: the model writes an open hole's body, and the user approves it. */
export async function fill(turn: Turn): Promise<void> {
  const { runs, rest } = await turn.runsMeant(AT_A_HOLE.fits);
  const states = await Promise.all(runs.map(stateOf));
  const at = states.findIndex(({ holes }) => holes.length > 0);
  const [run, state] = [runs[at], states[at]];
  if (!run || !state) throw new Refusal(AT_A_HOLE.none);
  const holes = openHoles(state);
  const hole = holes.find(({ holeId }) => rest.split(/\s/).includes(holeId)) ?? holes[0]!;
  turn.turnTo(run);
  const context = authorContextOf(turn, run.folder);
  context.onProgress('Writing the step "{0}"', hole.name);
  let prepared: CodeFill | undefined;
  const submit = authorTool<{ script: string }>({
    name: "fill_hole",
    description: "Checks the hole's body: only its statements, ending in a return of the hole's type.",
    properties: { script: { type: "string", minLength: 1 } },
    required: ["script"],
    async run({ script }) {
      prepared = await prepareFill(turn.parts, run, hole.holeId, script);
      return "It has no errors.";
    },
  });
  await converse(turn, context, {
    facts: [...section("running-script", state.origin?.script.source), ...section("its-run", runText(state))],
    request: `Write the body of the open hole ${JSON.stringify(hole.name)}, with fill_hole.\n${rest}`,
    tools: [submit],
    isDone: () => prepared !== undefined,
  });
  if (prepared) context.onProgress("Waiting for you to approve the code");
  if (prepared && (await confirmFill(prepared, turn.signal))) {
    turn.say(t("**{0}** is filled, and the run goes on.", inert(hole.name)));
    return turn.button(t("Show Run"), "dwf.showRun", state.runId);
  }
  turn.say(t("**{0}** is still open.", inert(hole.name)));
  turn.button(t("Fill Hole"), "dwf.fillHole", state.runId, hole.holeId);
}
