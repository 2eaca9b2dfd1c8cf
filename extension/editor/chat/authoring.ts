import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { draftFill, draftWorkflow } from "../../app/authoring/author";
import { MAX_REQUESTS } from "../../app/authoring/authorLoop";
import type { Draft, Original } from "../../app/authoring/drafter";
import { canApply } from "../../app/authoring/revision";
import { applyFill } from "../../app/fill";
import { stateOf } from "../../app/folders";
import { unlessDeclined } from "../../app/person";
import { Refusal } from "../../protocol/errors";
import type { ScriptCheck } from "../../protocol/script";
import { openHoles } from "../../protocol/state/selectors";
import { commandsOf, plural } from "../../wording/words";
import { AMENDABLE, AT_A_HOLE } from "../runs/runFilters";
import type { LocatedRun } from "../services";
import { withoutIcons } from "../ui/plainText";
import { chatOf } from "./conversation";
import { inert, type Turn } from "./turn";

const INTRODUCTION = t(
  "Describe a job, such as *review each changed file and have every finding checked*. I write it as a workflow, and nothing runs until you approve it.",
);

function copyWords(original: Original): string {
  return t(
    "I changed a copy, which is what would run. **{0}** is as you left it.",
    inert(path.basename(original.path)),
  );
}

/** Describes a draft, and opens the panel in which it is approved. */
export async function offerDraft(
  turn: Turn,
  draft: Draft,
  check: ScriptCheck,
  amended?: LocatedRun,
): Promise<void> {
  const project = await turn.project();
  const folder = project.folder.uri.toString();
  const uri = vscode.Uri.file(draft.path);
  const commands = commandsOf(check).map((line) => inert(line, 120));
  const title = inert(draft.name);
  turn.say(
    amended
      ? t(
          "**{0}** is ready for your approval. It amends the earlier run, and reuses the work that still holds.",
          title,
        )
      : t("**{0}** is ready for your approval.", title),
  );
  if (check.phases.length > 0)
    turn.say(check.phases.map((name, at) => `${at + 1}. ${inert(name)}`).join("\n"));
  if (commands.length > 0) turn.say(t("Commands: {0}", commands.join("; ")));
  if (draft.copyOf) turn.say(copyWords(draft.copyOf));
  turn.stream.anchor(uri);
  const [command, ...args] = amended
    ? ["dwf.amendRun", { runId: amended.summary.runId, uri, name: draft.name }]
    : ["dwf.reviewDraft", draft, folder, Date.now()];
  turn.button(amended ? t("Review and Amend") : t("Review and Run"), command, ...args);
  if (draft.copyOf) {
    const original = vscode.Uri.file(draft.copyOf.path);
    turn.button(t("Compare"), "vscode.diff", original, uri);
    if (canApply(project, draft)) {
      const title = t("Apply to {0}", withoutIcons(path.basename(original.path)));
      turn.button(title, "dwf.applyDraft", draft, folder, amended?.summary.runId);
    }
  }
  turn.signal.throwIfAborted();
  // The model may have taken minutes, so the user may be typing elsewhere by now.
  const keepsFocus = true;
  await vscode.commands.executeCommand(command, ...args, keepsFocus);
}

async function write(
  turn: Turn,
  request: string,
  run: LocatedRun | undefined,
  mustAmend = false,
): Promise<void> {
  const { ending, draft, check, hasFailedEdit, isNewWorkflow } = await draftWorkflow(
    await turn.project(),
    await chatOf(turn),
    {
      request,
      draft: turn.memory.draft,
      run,
      mustAmend,
      onDraft: (draft, isNew) =>
        isNew ? turn.takeUp(draft) : Object.assign(turn.memory, { draft, runId: run?.summary.runId }),
    },
  );
  if (hasFailedEdit)
    turn.say(
      t("The model's last edit did not apply, so that change was not made. Ask again, or make it yourself."),
    );
  if (draft && check?.ok) return offerDraft(turn, draft, check, isNewWorkflow ? undefined : run);
  if (ending === "silent" && !check && !hasFailedEdit)
    turn.say(t("The model's reply was empty, and nothing was changed. Ask again, or pick another model."));
  if (ending === "spent")
    turn.say(t("I stopped after {0} model requests, with nothing ready to run.", MAX_REQUESTS));
  if (!draft || !check) return;
  const errors = check.diagnostics.filter(({ severity }) => severity === "error");
  turn.say(t("The draft still has {0}. Edit it, or ask me to go on.", plural(errors.length, "error")));
  turn.say(t("Line {0}: {1}", errors[0]!.line, inert(errors[0]!.message)));
  if (draft.copyOf) turn.say(copyWords(draft.copyOf));
  turn.stream.anchor(vscode.Uri.file(draft.path));
}

export async function author(turn: Turn): Promise<void> {
  if (turn.prompt) await write(turn, turn.prompt, await turn.ownRun());
  else turn.say(INTRODUCTION);
}

export async function amend(turn: Turn): Promise<void> {
  const { runs, rest } = await turn.runsMeant(AMENDABLE.fits, { takesWords: true });
  const [run] = runs;
  if (!run || !AMENDABLE.fits(run.summary)) throw new Refusal(AMENDABLE.none);
  turn.turnTo(run);
  if (rest) return write(turn, rest, run, true);
  turn.say(
    t(
      "Review what amending **{0}** would reuse. To change its script too, say how after `/amend`.",
      inert(run.summary.name),
    ),
  );
  await vscode.commands.executeCommand("dwf.amendRun", { runId: run.summary.runId });
}

/** `/fill [RUN] [HOLE] [wishes]`: the model writes an open hole's body, and the user approves it. */
export async function fill(turn: Turn): Promise<void> {
  const { runs, rest } = await turn.runsMeant(AT_A_HOLE.fits, { takesWords: true });
  const holesByRun = (await Promise.all(runs.map(stateOf))).map(openHoles);
  const at = holesByRun.findIndex((holes) => holes.length > 0);
  const [run, holes] = [runs[at], holesByRun[at]];
  if (!run || !holes) throw new Refusal(AT_A_HOLE.none);
  const hole = holes.find(({ holeId }) => rest.split(/\s/).includes(holeId)) ?? holes[0]!;
  turn.turnTo(run);

  const chat = await chatOf(turn);
  const prepared = await draftFill(run, chat, hole, rest);
  if (prepared) chat.onProgress(t("Waiting for you to approve the code"));
  if (prepared && (await unlessDeclined(applyFill(run, prepared, turn.signal).then(() => true)))) {
    turn.say(t("**{0}** is filled, and the run goes on.", inert(hole.name)));
    return turn.button(t("Show Run"), "dwf.showRun", run.summary.runId);
  }
  turn.say(t("**{0}** is still open.", inert(hole.name)));
  turn.button(t("Fill Hole"), "dwf.fillHole", run.summary.runId, hole.holeId);
}
