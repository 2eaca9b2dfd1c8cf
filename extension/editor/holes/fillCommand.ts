import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { parseJson, type Json } from "../../base/json";
import { conform } from "../../base/validate";
import { openHoles } from "../../protocol/state/selectors";
import { Refusal } from "../../protocol/errors";
import type { OpenHole } from "../../protocol/events";
import type { RunState } from "../../protocol/state/runState";
import type { JsonSchema } from "../../base/schema";
import { schemaText } from "../../wording/schemaText";
import { askInChat } from "../chat/openChat";
import { stateOf } from "../../app/folders";
import { oneLine } from "../../wording/text";
import { withoutIcons, withoutLinks } from "../ui/plainText";
import type { LocatedRun } from "../services";
import { someOf } from "../ui/words";
import { requireTrust } from "../workspaceGuards";
import { openFillEditor } from "./fillEditor";

async function pickHole(state: RunState, wanted?: string): Promise<OpenHole | undefined> {
  const holes = openHoles(state).filter(({ holeId }) => !wanted || holeId === wanted);
  const items = holes.map((hole) => ({
    label: withoutIcons(oneLine(hole.name)),
    detail: withoutIcons(oneLine(hole.prompt ?? "")),
    hole,
  }));
  if (items.length === 0) throw new Refusal(t("That run is no longer waiting at this hole."));
  return (
    items.length === 1
      ? items[0]
      : await vscode.window.showQuickPick(items, { placeHolder: t("Choose a hole") })
  )?.hole;
}

/** JSON, or else the text itself where text fits, so that a person need not type quotes. */
function readValue(schema: JsonSchema, text: string): { value: Json; problem?: string } {
  const parsed = parseJson(text);
  const readings = (parsed === undefined ? [text] : [parsed, text]).map((value) => conform(schema, value));
  const { value, violations } = readings.find((each) => each.violations.length === 0) ?? readings[0]!;
  if (violations.length === 0) return { value };
  return {
    value,
    problem:
      parsed === undefined && /^\s*[[{]/.test(text)
        ? t("This is not JSON yet.")
        : someOf(
            violations.map(({ path, expected, got }) => t("{0}: expected {1}, got {2}", path, expected, got)),
            "; ",
            3,
          ),
  };
}

async function fillWithValue(
  { runs, summary }: LocatedRun,
  hole: OpenHole,
  schema: JsonSchema,
): Promise<void> {
  const text = await vscode.window.showInputBox({
    title: withoutIcons(oneLine(hole.name)),
    prompt: withoutLinks(oneLine(hole.prompt ?? t("The step's value, as JSON or plain text."), 600)),
    placeHolder: oneLine(schemaText(schema)),
    ignoreFocusOut: true,
    validateInput: (typed) => withoutLinks(readValue(schema, typed).problem ?? ""),
  });
  if (text === undefined) return;
  await runs.control(summary.runId, {
    kind: "fillValue",
    holeId: hole.holeId,
    value: readValue(schema, text).value,
  });
}

export async function offerFill(run: LocatedRun, holeId?: string): Promise<void> {
  requireTrust();
  const state = await stateOf(run);
  const hole = await pickHole(state, holeId);
  if (!hole) return;
  const schema = state.origin?.script.schemas[hole.holeId];
  const ways = [
    {
      label: t("$(sparkle) Have chat write it"),
      description: t("You approve the code"),
      fill: () => askInChat("fill", state.runId, hole.holeId),
    },
    {
      label: t("$(code) Write the code"),
      description: t("In its place in the script"),
      fill: () => openFillEditor(run, hole),
    },
    // A hole whose type is not JSON has no schema, and takes only code.
    ...(schema
      ? [
          {
            label: t("$(symbol-constant) Give a value"),
            description: withoutIcons(oneLine(schemaText(schema), 80)),
            fill: () => fillWithValue(run, hole, schema),
          },
        ]
      : []),
  ];
  const title = withoutIcons(t('Fill "{0}"', oneLine(hole.name, 80)));
  const placeHolder = oneLine(hole.prompt ?? t("The run waits here until this step is filled in"));
  await (await vscode.window.showQuickPick(ways, { title, placeHolder, ignoreFocusOut: true }))?.fill();
}
