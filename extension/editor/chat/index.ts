import * as vscode from "vscode";
import type { Draft } from "../../app/authoring/drafter";
import { FILL_COPIES } from "../../protocol/fillCopies";
import type { registerCommands } from "../commands/register";
import { chat, lm } from "../models/editorApi";
import { ANY, AT_A_HOLE } from "../runs/runFilters";
import { SavedTree } from "../saved/savedTree";
import { askInChat } from "./openChat";
import type { Panels } from "../panels";
import type { EditorServices } from "../services";

/** The build writes these from the registry of tools. The editor has translated their display names. */
interface Manifest {
  contributes: { languageModelTools: { name: string; displayName: string }[] };
}

/** Wires up the participant, the tools, saved workflows and holes. Their code loads on first use. */
export function registerChat(
  services: EditorServices,
  panels: Panels,
  { register, onRun }: ReturnType<typeof registerCommands>,
): vscode.Disposable {
  const tree = new SavedTree(services);
  const saved = () => import("../saved/commands");
  register("runSaved", async (target) => (await saved()).runSaved(services, panels, target));
  register("saveWorkflow", async (target) => (await saved()).saveFromEditor(services, target));
  register("deleteSaved", async (target) => (await saved()).deleteSaved(services, target));
  register("refreshSaved", () => tree.refresh());

  const buttons = () => import("./draftButtons");
  register("reviewDraft", async (...args) =>
    (await buttons()).reviewDraft(services, panels, ...(args as [Draft, string, number, boolean?])),
  );
  register("applyDraft", async (...args) =>
    (await buttons()).applyDraft(services, panels, ...(args as [Draft, string, string?])),
  );
  onRun("discussRun", ANY, ({ summary }) => askInChat("status", summary.runId));
  onRun("fillHole", AT_A_HOLE, async (run, holeId?: string) =>
    (await import("../holes/fillCommand")).offerFill(run, holeId),
  );
  register("applyFill", async () => (await import("../holes/fillEditor")).applyEditedFill(services, panels));

  const lenses = vscode.languages.registerCodeLensProvider(
    { scheme: "file", pattern: `**/workflow-drafts/${FILL_COPIES}/*/*.dwf.ts` },
    { provideCodeLenses: async (document) => (await import("../holes/fillEditor")).fillLenses(document) },
  );

  const participant = chat?.createChatParticipant?.("dwf.workflow", async (...turn) =>
    (await import("./participant")).respond(services, ...turn),
  );
  if (participant) participant.iconPath = new vscode.ThemeIcon("type-hierarchy-sub");
  // None asks through `confirmationMessages`, which a setting can answer in the user's place.
  const tools = (services.context.extension.packageJSON as Manifest).contributes.languageModelTools.map(
    (tool) =>
      lm?.registerTool?.(tool.name, {
        prepareInvocation: () => ({ invocationMessage: tool.displayName }),
        invoke: async ({ input }, token) =>
          (await import("./tools")).invokeTool(services, panels, tool.name, input, token),
      }),
  );
  return vscode.Disposable.from(
    tree,
    lenses,
    ...[participant, ...tools].filter((each) => each !== undefined),
  );
}
