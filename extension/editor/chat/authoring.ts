import fs from "node:fs";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { MAX_REQUESTS } from "../../app/authoring/authorLoop";
import { section } from "../../app/authoring/briefing";
import { type Draft, Drafter } from "../../app/authoring/drafter";
import { createDraft, isDraft } from "../../app/scripts/drafts";
import { savedText } from "../../app/tools/runText";
import { Refusal } from "../../protocol/errors";
import type { ScriptCheck } from "../../protocol/script";
import { commandsOf, plural } from "../../wording/words";
import { listSaved } from "../../app/saved/library";
import { AMENDABLE } from "../runs/runFilters";
import type { LocatedRun } from "../services";
import { converse, authorContextOf } from "./conversation";
import { runText } from "./english";
import { inert, type Turn } from "./turn";
import { latestSource, scriptFiles, stateOf } from "./workspace";

const INTRODUCTION = t(
  "Describe a job, such as *review each changed file and have every finding checked*. I write it as a workflow, and nothing runs until you approve it.",
);

/** Describes a draft, and opens the panel in which it is approved. */
export async function propose(
  turn: Turn,
  draft: Draft,
  check: ScriptCheck,
  amended?: LocatedRun,
): Promise<void> {
  const folder = (await turn.folder()).uri.toString();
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
  turn.stream.anchor(uri);
  const [command, ...args] = amended
    ? ["dwf.amendRun", { runId: amended.summary.runId, uri, name: draft.name }]
    : ["dwf.reviewDraft", draft, folder];
  turn.button(amended ? t("Review and Amend") : t("Review and Run"), command, ...args);
  turn.signal.throwIfAborted();
  await vscode.commands.executeCommand(command, ...args);
}

/** The chat's draft. Of a run, that is the script as it now stands, fills included. */
async function draftToRevise(turn: Turn, root: string, run?: LocatedRun): Promise<Draft | undefined> {
  const { draft } = turn.memory;
  const kept = draft && fs.existsSync(draft.path) ? draft : undefined;
  if (!run) return kept;
  const { name, scriptPath } = run.summary;
  if (kept && kept.path !== scriptPath) return kept;
  const source = await latestSource(run);
  if (scriptPath && fs.existsSync(scriptPath)) {
    const isCurrent = scriptFiles.read(scriptPath) === source;
    if (!isCurrent && isDraft(root, scriptPath)) await scriptFiles.write(scriptPath, source);
    if (isCurrent || isDraft(root, scriptPath)) return kept ?? { name, path: scriptPath };
  }
  return { name, path: createDraft(root, name, source) };
}

async function write(
  turn: Turn,
  request: string,
  run: LocatedRun | undefined,
  mustAmend = false,
): Promise<void> {
  const { services } = turn.parts;
  const folder = await turn.folder();
  const root = folder.uri.fsPath;
  const context = authorContextOf(turn, folder);
  context.onProgress("Looking at the repository");
  const [saved, given] = await Promise.all([
    listSaved(root, services.compile),
    draftToRevise(turn, root, run),
  ]);
  const usable = mustAmend ? [] : saved.filter(({ problem, hidden }) => !problem && !hidden);
  const drafter = new Drafter(context, root, scriptFiles, given);
  let ending;
  try {
    ending = await converse(turn, context, {
      facts: [
        ...section("saved-workflows", usable.length > 0 ? savedText(usable) : undefined),
        ...section("current-draft", given && `Name: ${given.name}\n${scriptFiles.read(given.path)}`),
        ...section("its-run", run && runText(await stateOf(run))),
      ],
      request,
      tools: [...drafter.tools, ...(usable.length > 0 ? [drafter.useSaved] : [])],
      isDone: () => drafter.ready,
    });
  } finally {
    // Also after a failed request, so that the next turn goes on from the draft that was paid for.
    if (drafter.startedAfresh && !mustAmend) turn.takeUp(drafter.draft!);
    else if (drafter.draft) Object.assign(turn.memory, { draft: drafter.draft, runId: run?.summary.runId });
  }
  const { draft, check, startedAfresh } = drafter;
  if (draft && check?.ok) return propose(turn, draft, check, startedAfresh && !mustAmend ? undefined : run);
  if (ending === "spent")
    turn.say(t("I stopped after {0} model requests, with nothing ready to run.", MAX_REQUESTS));
  if (!draft || !check) return;
  const errors = check.diagnostics.filter(({ severity }) => severity === "error");
  turn.say(t("The draft still has {0}. Edit it, or ask me to go on.", plural(errors.length, "error")));
  turn.say(t("Line {0}: {1}", errors[0]!.line, inert(errors[0]!.message)));
  turn.stream.anchor(vscode.Uri.file(draft.path));
}

export async function author(turn: Turn): Promise<void> {
  if (turn.prompt) await write(turn, turn.prompt, await turn.ownRun());
  else turn.say(INTRODUCTION);
}

export async function amend(turn: Turn): Promise<void> {
  const { runs, rest } = await turn.runsMeant(AMENDABLE.fits);
  const [run] = runs;
  if (!run) throw new Refusal(AMENDABLE.none);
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
