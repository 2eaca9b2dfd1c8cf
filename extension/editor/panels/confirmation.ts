import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { forecast } from "../../app/forecast";
import { planOf, propose, type RunRequest, start, termsOf, withdraw } from "../../app/proposals";
import { Refusal } from "../../protocol/errors";
import { argText, chosenArgs } from "../../protocol/panels/choices";
import type { Shown } from "../../protocol/panels/messages";
import type { ReuseChoices } from "../../protocol/reuse";
import type { CompileResult } from "../../protocol/script";
import { LIMITS, type RunSettings } from "../../protocol/settings";
import { isRunFile } from "../runs/runFiles";
import type { EditorServices } from "../services";
import type { Panel } from "./Panel";
import { ScriptFollower } from "./ScriptFollower";

export interface ConfirmSubject extends Omit<RunRequest, "script" | "scriptPath" | "amends"> {
  uri: vscode.Uri;
  folder: vscode.WorkspaceFolder;
  /** The run whose work this one reuses. Its args and settings carry over. */
  amends?: string;
  /** The run whose view gives way to the new run's. */
  replaces?: string;
  /** Called once, when the panel has closed: with the run's id if one was started. */
  onClosed?: (runId?: string) => void;
}

/** Keeps a proposal for whatever its page shows, and starts the one that the page names. */
export class Confirmation {
  readonly #script: ScriptFollower;
  readonly #project;
  readonly #predecessor;
  #lowered?: { revision: number; result: Promise<CompileResult> };
  /** The page's latest request for a proposal. Only the answer to that one can be started. */
  #proposed: { id?: string; revision?: number } = {};
  #starting?: Promise<string>;
  #rehearsal = new AbortController();

  constructor(
    private readonly services: EditorServices,
    private readonly panel: Panel,
    private readonly subject: ConfirmSubject,
    private readonly showRun: (runId: string) => Promise<void>,
  ) {
    const { uri, folder, amends, onClosed } = subject;
    this.#script = new ScriptFollower(services, panel, uri, folder);
    this.#project = services.projectOf(folder);
    this.#predecessor = this.#project.then(async ({ runs }) =>
      amends ? (await runs.load(amends, "brief")).state : undefined,
    );
    this.#predecessor.catch(panel.showProblem);

    const offer = () => Promise.all([this.#sendOffer(), this.#sendModels()]);
    const close = () => {
      this.#rehearsal.abort();
      this.#replaceProposal({});
      void Promise.resolve(this.#starting)
        .catch(() => undefined)
        .then(onClosed);
    };
    panel.own(
      services.onModelsChanged(() => panel.attempt(offer)),
      vscode.workspace.onDidChangeConfiguration(
        (change) => change.affectsConfiguration("dwf", folder) && panel.attempt(offer),
      ),
      vscode.workspace.onDidSaveTextDocument(() => panel.post({ type: "fileSaved" })),
      { dispose: close },
    );
    panel.on({
      ready: offer,
      propose: ({ requestId, ...shown }) => this.#propose(requestId, shown),
      approve: ({ proposalId, commands }) => this.#approve(proposalId, commands),
      rehearse: async ({ requestId, ...shown }) => {
        this.#rehearsal.abort();
        const { signal } = (this.#rehearsal = new AbortController());
        const request = await this.#requestOf(shown);
        try {
          const found = request && (await forecast(await this.#project, request, signal));
          if (found) panel.post({ type: "forecast", requestId, forecast: found });
        } catch (error) {
          if (!signal.aborted) throw error;
        }
      },
      addProvider: () => void vscode.commands.executeCommand("dwf.addProvider"),
      stopRehearsal: () => this.#rehearsal.abort(),
      plan: async ({ requestId, requested, ...shown }) => {
        const [project, request] = await Promise.all([this.#project, this.#requestOf(shown)]);
        if (!request) return;
        const { id } = await propose(project, request);
        const plan = await planOf(id, requested).finally(() => withdraw(id));
        panel.post({ type: "plan", requestId, plan });
      },
    });
  }

  async #sendOffer(): Promise<void> {
    const { uri, name, rehearsal = false, fresh } = this.subject;
    const [project, { check }, amends] = await Promise.all([
      this.#project,
      this.#script.current(),
      this.#predecessor,
    ]);
    const { args, settings } = await termsOf(project, { ...this.subject, amends }, check.header);
    const argTexts = Object.fromEntries(
      Object.entries(args).map(([arg, value]) => [arg, argText(value, check.header?.args[arg]?.type)]),
    );
    this.panel.post({
      type: "offer",
      offer: {
        name,
        rehearsal,
        amends: amends !== undefined,
        isStoredCopy: isRunFile(uri),
        choices: { settings, argTexts, fresh },
      },
    });
  }

  async #sendModels(): Promise<void> {
    const externalTools = this.services.externalTools.list().map(({ name }) => name);
    this.panel.post({ type: "models", models: await this.services.models.list(), externalTools });
  }

  /** Built from the very text that the page shows. Undefined if that is out of date: the page then asks again. */
  async #requestOf({ revision, choices }: Shown): Promise<RunRequest | undefined> {
    const { uri, name, rehearsal, askAgain } = this.subject;
    const [{ source, check, revision: latest }, earlier] = await Promise.all([
      this.#script.current(),
      this.#predecessor,
    ]);
    if (latest !== revision) return undefined;
    if (this.#lowered?.revision !== revision)
      this.#lowered = {
        revision,
        result: this.services.compile({ source, library: check.library, lower: true }),
      };
    const { runnable: script } = await this.#lowered.result;
    if (!script) return undefined;
    const amends = choices.fromScratch ? undefined : earlier;
    // The form holds every limit, but the user has asked only for those that they changed.
    const settings: Partial<RunSettings> = { ...choices.settings };
    for (const limit of LIMITS) if (settings[limit] === amends?.settings[limit]) delete settings[limit];
    const scriptPath = uri.scheme === "file" ? uri.fsPath : earlier?.origin?.scriptPath;
    return {
      name,
      scriptPath,
      script,
      args: chosenArgs(script, choices).args,
      settings,
      rehearsal,
      fresh: choices.fresh || choices.fromScratch,
      askAgain: amends && askAgain,
      amends,
    };
  }

  #replaceProposal(next: { revision?: number }) {
    if (this.#proposed.id) withdraw(this.#proposed.id);
    return (this.#proposed = next);
  }

  async #propose(requestId: number, shown: Shown): Promise<void> {
    const slot = this.#replaceProposal({ revision: shown.revision });
    const request = await this.#requestOf(shown);
    if (!request) return;
    const { id, effect, warnings, launch } = await propose(await this.#project, request);
    if (this.#proposed !== slot) return withdraw(id);
    this.#proposed.id = id;
    const filled = launch.script.source === request.script.source ? undefined : launch.script;
    this.panel.post({
      type: "proposal",
      requestId,
      proposal: { id, retunes: effect === "retune", warnings, filled },
    });
  }

  /** A second click starts nothing, unless the first was refused. The run's view then takes the panel's place. */
  async #approve(proposalId: string, commands: ReuseChoices): Promise<void> {
    if (this.#starting) return;
    const runId = await (this.#starting = this.#start(proposalId, commands)).catch((error: unknown) => {
      this.#starting = undefined;
      throw error;
    });
    await this.showRun(runId);
    this.panel.view.dispose();
  }

  async #start(proposalId: string, commands: ReuseChoices): Promise<string> {
    // The user would expect the file as it is now, which they have not been shown.
    const { fileName, revision } = await this.#script.current();
    if (revision !== this.#proposed.revision)
      throw new Refusal(
        t("{0} changed just now, so nothing was started. Look it over and try again.", fileName),
      );
    return (await start(proposalId, commands)).runId;
  }
}
