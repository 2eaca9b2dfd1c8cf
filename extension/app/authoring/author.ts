// A model writes a workflow, or the body of a hole, from a request in words.
import { t } from "@vscode/l10n";
import { withSecretsFiltered } from "../../agent/secretFilter";
import type { OpenHole } from "../../protocol/events";
import { worldOf } from "../../runs/workspaceWorld";
import { formatDuration } from "../../wording/words";
import { type CodeFill, prepareFill } from "../fill";
import { type Located, stateOf } from "../folders";
import type { Project, ScriptFiles } from "../project";
import { listSaved } from "../saved/library";
import { isDraft } from "../scripts/drafts";
import { runText, savedText } from "../tools/runText";
import { type AuthorTool, runAuthor, shareOf } from "./authorLoop";
import { type AuthorContext, authorTool, lookingTools, readGuide } from "./authorTools";
import { authorRole, repositoryBriefing, section } from "./briefing";
import { type Draft, Drafter } from "./drafter";
import { draftToRevise, originalOf } from "./revision";

/** The chat in which the request was made. */
export interface Chat extends Pick<AuthorContext, "signal" | "onProgress"> {
  /** The id of the model that writes. */
  model: string;
  files: ScriptFiles;
  transcript: string;
  attachments: string[];
  onText: (text: string) => void;
}

interface Task {
  /** What the model is told, after the repository and before the request. */
  facts: string[];
  request: string;
  tools: AuthorTool[];
  isDone: () => boolean;
}

async function converse(project: Project, chat: Chat, { facts, request, tools, isDone }: Task) {
  const { signal, onProgress, onText, transcript, attachments } = chat;
  const context: AuthorContext = { ...project, world: worldOf(project), signal, onProgress };
  const model = await withSecretsFiltered(project.models, context.world).open(chat.model);
  const share = shareOf(model);
  const role = authorRole(model);
  const briefing = [
    ...(await repositoryBriefing(context, model)),
    ...section("earlier-in-this-chat", transcript, share / 2),
    ...facts,
    ...attachments.flatMap((text) => section("attached", text, (2 * share) / attachments.length)),
    ...section("request", request),
  ];
  return runAuthor({
    model,
    messages: [
      { role: "system", text: role.text },
      { role: "user", text: briefing.join("\n\n") },
    ],
    tools: [...tools, ...lookingTools(context, share), ...(role.isWhole ? [] : [readGuide])],
    signal,
    isDone,
    onWait: (ms) => onProgress(t("The model is busy. Trying again in {0}", formatDuration(ms))),
    onText,
  });
}

export interface DraftRequest {
  request: string;
  /** What the chat has been about so far. */
  draft?: Draft;
  run?: Located;
  /** The user asked to amend that run, so no saved workflow is offered in its place. */
  mustAmend: boolean;
  /** Called after a failed request too, so that the next turn goes on from the draft that was paid for. */
  onDraft: (draft: Draft, isNewWorkflow: boolean) => void;
}

export async function draftWorkflow(project: Project, chat: Chat, wanted: DraftRequest) {
  const { request, run, mustAmend } = wanted;
  project.requireTrust();
  chat.onProgress(t("Looking at the repository"));
  const [saved, given] = await Promise.all([
    listSaved(project.workspace, project.compile),
    draftToRevise(project.workspace, chat.files, wanted),
  ]);
  const usable = mustAmend ? [] : saved.filter(({ problem, hidden }) => !problem && !hidden);
  const drafter = new Drafter({ ...project, ...chat }, project.workspace, chat.files, given);
  const isNewWorkflow = () => drafter.startedAfresh && !mustAmend;
  const original = given && originalOf(project.workspace, chat.files, given);
  const latest = (): Draft | undefined => {
    const { draft } = drafter;
    const isCopy = draft && !isNewWorkflow() && isDraft(project.workspace, draft.path);
    return isCopy ? { ...draft, copyOf: original } : draft;
  };
  const ending = await converse(project, chat, {
    facts: [
      ...section("saved-workflows", usable.length > 0 ? savedText(usable) : undefined),
      ...section("current-draft", given && `Name: ${given.name}\n${chat.files.read(given.path)}`),
      ...section("its-run", run && runText(await stateOf(run))),
    ],
    request,
    tools: [...drafter.tools, ...(usable.length > 0 ? [drafter.useSaved] : [])],
    isDone: () => drafter.ready,
  }).finally(() => drafter.draft && wanted.onDraft(latest()!, isNewWorkflow()));
  const { check, hasFailedEdit } = drafter;
  return { ending, draft: latest(), check, hasFailedEdit, isNewWorkflow: isNewWorkflow() };
}

/** Undefined if the model gave no body that compiles. */
export async function draftFill(
  run: Located,
  chat: Chat,
  hole: OpenHole,
  wishes: string,
): Promise<CodeFill | undefined> {
  run.requireTrust();
  chat.onProgress(t('Writing the step "{0}"', hole.name));
  const state = await stateOf(run);
  let prepared: CodeFill | undefined;
  const submit = authorTool<{ script: string }>({
    name: "fill_hole",
    description: "Checks the hole's body: only its statements, ending in a return of the hole's type.",
    properties: { script: { type: "string", minLength: 1 } },
    required: ["script"],
    async run({ script }) {
      prepared = await prepareFill(run, state.runId, hole.holeId, script);
      return "It has no errors.";
    },
  });
  await converse(run, chat, {
    facts: [...section("running-script", state.origin?.script.source), ...section("its-run", runText(state))],
    request: `Write the body of the open hole ${JSON.stringify(hole.name)}, with fill_hole.\n${wishes}`,
    tools: [submit],
    isDone: () => prepared !== undefined,
  });
  return prepared;
}
