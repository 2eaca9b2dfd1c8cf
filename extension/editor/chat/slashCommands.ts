// The commands that need no model.
import fs from "node:fs";
import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Draft } from "../../app/authoring/drafter";
import { scriptName } from "../../app/scripts/drafts";
import { diagnosticsText } from "../../app/scripts/scriptFacts";
import { parseArgs } from "../../protocol/args";
import { looksLikeClaudeWorkflow } from "../../protocol/dialects";
import { Refusal } from "../../protocol/errors";
import type { RunSummary } from "../../protocol/state/summary";
import { statusWords } from "../../wording/words";
import { latestSource } from "../../app/authoring/revision";
import { allRuns, onlyProjectWhere, stateOf } from "../../app/folders";
import { unlessDeclined } from "../../app/person";
import { findScript, requireHeaderIfSaved } from "../../app/scripts/findScript";
import { runTitle, whyNoResume } from "../../wording/runs";
import { scriptFiles } from "../adapters/scriptFiles";
import { findSaved, savedNames } from "../../app/saved/library";
import { REVIEW } from "../commands/review";
import { resumeRun, stopRun } from "../commands/control";
import { EXPERT } from "../commands/expert";
import { oneLine } from "../../wording/text";
import { withoutIcons } from "../ui/plainText";
import { askWhereToSave, saveAndList } from "../saved/save";
import type { LocatedRun } from "../services";
import { canResume, shortId } from "../../protocol/state/selectors";
import { offerDraft } from "./authoring";
import { replyWithRun } from "./runReply";
import { inert, type Turn } from "./turn";

/** Split at spaces outside quotes. Unlike a shell, it leaves backslashes and globs alone. */
function wordsOf(text: string): string[] {
  const words = text.match(/(?:"[^"]*"|(?<=^|[\s=])'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/^([^="']*=)?(["'])(.*)\2$/s, "$1$3"));
}

const isScriptFile = (file: string) =>
  file.endsWith(".dwf.ts") || (file.endsWith(".js") && looksLikeClaudeWorkflow(scriptFiles.read(file)));

function attachedScript({ request }: Turn): Draft | undefined {
  const uris = request.references.map(({ value }) => value).filter((value) => value instanceof vscode.Uri);
  const file = uris.find((uri) => uri.scheme === "file" && isScriptFile(uri.fsPath))?.fsPath;
  return file ? { name: scriptName(file), path: file } : undefined;
}

/** `/run [NAME | FILE] [key=value]…` */
export async function run(turn: Turn): Promise<void> {
  const words = wordsOf(turn.prompt).filter((word) => !word.startsWith("#"));
  const target = words[0]?.includes("=") ? undefined : words.shift();
  const holder =
    target &&
    onlyProjectWhere(
      await turn.services.projects(),
      (root) => findSaved(root, target) ?? fs.existsSync(path.resolve(root, target)),
    );
  const root = (await turn.project(holder ? holder.folder.uri : undefined)).workspace;
  const found = target ? findScript(root, target) : undefined;
  const draft = found ? { name: found.name, path: found.path } : (turn.memory.draft ?? attachedScript(turn));
  if (!draft)
    throw new Refusal(t("Name a saved workflow or a script file after /run. {0}", savedNames(root)));

  const stray = words.filter((word) => word.indexOf("=") < 1);
  if (stray.length > 0)
    throw new Refusal(t("Write each arg as key=value, in quotes if it has spaces: {0}", stray.join(" ")));

  const source = scriptFiles.read(draft.path);
  const { check } = await turn.services.compile({ source, workspace: root });
  if (!check.ok) throw new Refusal(diagnosticsText(path.basename(draft.path), source, check.diagnostics));
  if (found) requireHeaderIfSaved(found, check.header);
  const texts = Object.fromEntries(words.map((word) => word.split(/=(.*)/s, 2) as [string, string]));
  const { args, problems } = parseArgs(check.header, texts);
  // An arg that is only missing is asked for in the panel's form.
  if (problems.some(({ name }) => Object.hasOwn(texts, name))) {
    throw new Refusal(problems.map(({ message }) => message).join("\n"));
  }
  const proposed = words.length > 0 ? { ...draft, args } : draft;
  turn.takeUp(proposed);
  await offerDraft(turn, proposed, check);
}

export async function status(turn: Turn): Promise<void> {
  const { runs, isGuess } = await turn.runsMeant(({ damage }) => !damage);
  const [meant] = runs;
  const hasSubject = turn.memory.draft ?? turn.memory.builtIn;
  const notYet = t("This chat's workflow has not been run yet.");
  if (!meant) throw new Refusal(hasSubject ? notYet : t("This workspace has no runs yet."));
  // A workflow that waits for approval stays the chat's subject, unless a run was asked for.
  if (isGuess && hasSubject) turn.say(t("{0} The latest run in this workspace is another:", notYet));
  else if (turn.prompt || !turn.memory.draft) turn.turnTo(meant);
  replyWithRun(turn, meant, await stateOf(meant));
  const [newest] = turn.prompt ? [] : await allRuns([meant]);
  if (!newest || newest.summary.startedAt <= meant.summary.startedAt) return;
  const { runId } = newest.summary;
  turn.say(
    t(
      "That is this chat's run. **{0}** is newer: `/status {1}`.",
      inert(runTitle(newest.summary)),
      shortId(runId),
    ),
  );
}

const VERBS = {
  stop: {
    none: t("There is no run to stop."),
    unfit: (run: RunSummary) => t("There is nothing to stop. {0}: {1}.", run.name, statusWords(run)),
    button: (name: string, time: string) => t("Stop {0} ({1})", name, time),
  },
  resume: {
    none: t("There is no run to resume."),
    unfit: whyNoResume,
    button: (name: string, time: string) => t("Resume {0} ({1})", name, time),
  },
};

/** If it is not clear which run is meant, this shows a button for each candidate and gives undefined. */
async function onlyRun(turn: Turn, verb: keyof typeof VERBS, fits: (run: RunSummary) => boolean) {
  const { runs, rest, isGuess } = await turn.runsMeant(fits);
  const [first] = runs;
  if (!first) throw new Refusal(VERBS[verb].none);
  if (runs.length === 1 && !fits(first.summary)) {
    throw new Refusal(VERBS[verb].unfit(first.summary));
  }
  if (runs.length === 1 && !rest && !isGuess) {
    turn.turnTo(first);
    return first;
  }
  turn.say(t("Which run?"));
  const title = ({ summary }: LocatedRun) =>
    VERBS[verb].button(
      oneLine(summary.name, 40),
      new Date(summary.startedAt).toLocaleTimeString(vscode.env.language),
    );
  for (const each of runs.slice(0, 8))
    turn.button(withoutIcons(title(each)), `dwf.${verb}Run`, each.summary.runId);
  return undefined;
}

export async function stop(turn: Turn): Promise<void> {
  const chosen = await onlyRun(turn, "stop", (summary) => summary.status === "running");
  if (!chosen) return;
  const { runId, name } = chosen.summary;
  await stopRun(chosen);
  turn.say(t("**{0}** has stopped. Its finished work is kept.", inert(name)));
  turn.button(t("Resume"), "dwf.resumeRun", runId);
}

export async function resume(turn: Turn): Promise<void> {
  const chosen = await onlyRun(turn, "resume", canResume);
  if (!chosen) return;
  const { runId, name } = chosen.summary;
  const resumed = await unlessDeclined(resumeRun(chosen).then(() => true));
  turn.say(resumed ? t("**{0}** has resumed.", inert(name)) : t("**{0}** was not resumed.", inert(name)));
  turn.button(t("Show Run"), "dwf.showRun", runId);
}

/** `/save [NAME] [project | global]` */
export async function save(turn: Turn): Promise<void> {
  const own = await turn.ownRun();
  const draft = turn.memory.draft ?? (own ? undefined : attachedScript(turn));
  const isRevised = draft && draft.path !== own?.summary.scriptPath;
  const source = isRevised ? scriptFiles.read(draft.path) : own && (await latestSource(own, scriptFiles));
  if (source === undefined)
    throw new Refusal(t("This chat has no workflow yet. Describe a job, or attach a script."));
  const words = wordsOf(turn.prompt);
  const scope = (["project", "global"] as const).find((each) => each === words.at(-1));
  const name = words.slice(0, scope && -1).join(" ") || undefined;
  const label = draft?.name ?? own!.summary.name;
  const place = await askWhereToSave(label, { name, scope });
  // Any extension can send a chat request. If this one gave both name and scope, the user has not been asked
  // yet.
  const unasked = Boolean(name && scope);
  const saved =
    place && (await unlessDeclined(saveAndList(await turn.project(), { ...place, source, label, unasked })));
  if (!saved) return turn.say(t("Nothing was saved."));
  turn.say(t("Saved. Run it with `/run {0}`, or from Saved in the sidebar.", saved.name));
  turn.stream.anchor(vscode.Uri.file(saved.path));
}

export async function expert(turn: Turn): Promise<void> {
  turn.awaitRunOf(turn.services.context.asAbsolutePath(EXPERT.template));
  turn.say(
    t(
      "The Expert Workflow plans the task, carries it out and reviews the result. It starts once you approve it.",
    ),
  );
  await vscode.commands.executeCommand("dwf.startExpert", turn.prompt);
}

/** `/review [base=REF] [what to look at hardest]` */
export async function review(turn: Turn): Promise<void> {
  turn.awaitRunOf(turn.services.context.asAbsolutePath(REVIEW.template));
  turn.say(t("The review starts once you approve it. Its findings will be comments on their lines."));
  await vscode.commands.executeCommand("dwf.startReview", turn.prompt);
}
