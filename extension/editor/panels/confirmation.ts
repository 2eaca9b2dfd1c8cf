import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { JsonObject } from "../../protocol/json";
import { argText, choiceProblems, chosenArgs } from "../../protocol/panelChoices";
import type { Choices } from "../../protocol/panels";
import type { Launch } from "../../runs/api";
import { approvalHash } from "../../runs/approval";
import type { EditorServices } from "../services";
import { requireTrust } from "../workspaceGuards";
import { forecast } from "./forecast";
import type { Panel } from "./Panel";
import { ScriptFollower } from "./ScriptFollower";

export interface Proposal {
  uri: vscode.Uri;
  folder: vscode.WorkspaceFolder;
  name: string;
  args: JsonObject;
  rehearsal: boolean;
}

/** Shows what a run would do, and starts it on approval. */
export function serveConfirmation(
  services: EditorServices,
  panel: Panel,
  { uri, folder, name, args, rehearsal }: Proposal,
  onStarted: (runId: string) => Promise<void>,
): void {
  const script = new ScriptFollower(services, panel, uri);

  const sendOffer = async () => {
    const [settings, { check }] = await Promise.all([services.defaultSettings(folder), script.current()]);
    const texts = Object.entries(args).map(
      ([arg, value]) => [arg, argText(value, check.header?.args[arg]?.type)] as const,
    );
    panel.post({
      type: "offer",
      offer: { name, rehearsal, choices: { settings, argTexts: Object.fromEntries(texts) } },
    });
  };
  const sendModels = async () => {
    const externalTools = services.externalTools.list().map((tool) => tool.name);
    panel.post({ type: "models", models: await services.models.list(), externalTools });
  };

  /** Built from the very text that the panel showed. */
  const launchOf = async (revision: number, choices: Choices, asRehearsal: boolean): Promise<Launch> => {
    requireTrust();
    const shown = await script.current();
    if (shown.revision !== revision) {
      throw new Refusal(
        `${shown.fileName} changed just now, so nothing was started. Look it over and try again.`,
      );
    }
    const [problem] = choiceProblems(shown.check, choices);
    if (problem) throw new Refusal(problem.message);
    const { runnable } = await services.compile({ source: shown.source, lower: true });
    if (!runnable) throw new Refusal(`${shown.fileName} has errors, so nothing was started.`);
    return {
      name,
      scriptPath: uri.scheme === "file" ? uri.fsPath : undefined,
      script: runnable,
      args: chosenArgs(runnable, choices).args,
      settings: choices.settings,
      rehearsal: asRehearsal,
    };
  };

  let approved = false;
  let rehearsing = new AbortController();
  panel.own(
    { dispose: () => rehearsing.abort() },
    services.onModelsChanged(() => panel.attempt(() => Promise.all([sendOffer(), sendModels()]))),
  );
  panel.on({
    ready: () => Promise.all([sendOffer(), sendModels()]),
    approve: async ({ revision, choices }) => {
      if (approved) return;
      approved = true;
      try {
        const launch = await launchOf(revision, choices, rehearsal);
        // Closing the panel while the script was being lowered takes the approval back.
        if (panel.closed) return;
        const { runId } = await services.launch(folder, launch, approvalHash(launch));
        await onStarted(runId);
        panel.view.dispose();
      } catch (error) {
        approved = false;
        throw error;
      }
    },
    rehearse: async ({ revision, choices, requestId }) => {
      rehearsing.abort();
      const { signal } = (rehearsing = new AbortController());
      const launch = await launchOf(revision, choices, true);
      const result = await forecast(await services.runsOf(folder), launch, signal);
      panel.post({ type: "forecast", requestId, forecast: result });
    },
    stopRehearsal: () => rehearsing.abort(),
  });
}
