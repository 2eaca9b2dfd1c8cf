import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { JsonObject } from "../../base/json";
import { argText, choiceProblems, chosenArgs } from "../../protocol/panels/choices";
import type { Choices, Shown } from "../../protocol/panels/messages";
import type { CommandChoices } from "../../protocol/reuse";
import type { RunSettings } from "../../protocol/settings";
import type { Launch } from "../../runs/api";
import type { EditorServices } from "../services";
import { requireTrust } from "../workspaceGuards";
import { forecast } from "./forecast";
import type { Panel } from "./Panel";
import { ScriptFollower } from "./ScriptFollower";

export interface Proposal {
  uri: vscode.Uri;
  folder: vscode.WorkspaceFolder;
  name: string;
  args?: JsonObject;
  /** Laid over the user's defaults, or over the settings of the run that is amended. */
  settings?: Partial<RunSettings>;
  rehearsal?: boolean;
  /** The run whose work this one reuses. Its args and settings carry over. */
  amends?: string;
  /** Called once, when the panel has closed: with the run's id if one was started. */
  onClosed?: (runId?: string) => void;
}

/** Shows what a run would do, and starts it on approval. */
export class Confirmation {
  readonly #script: ScriptFollower;
  readonly #predecessor;
  #starting?: Promise<string | undefined>;
  #rehearsal = new AbortController();

  constructor(
    private readonly services: EditorServices,
    private readonly panel: Panel,
    private readonly proposal: Proposal,
    private readonly showRun: (runId: string) => Promise<void>,
  ) {
    const { uri, amends, onClosed } = proposal;
    this.#script = new ScriptFollower(services, panel, uri);
    this.#predecessor =
      amends === undefined ? undefined : this.#runs().then(async (runs) => (await runs.load(amends)).state);
    this.#predecessor?.catch(panel.showProblem);
    const offer = () => Promise.all([this.#sendOffer(), this.#sendModels()]);
    panel.own(
      services.onModelsChanged(() => panel.attempt(offer)),
      vscode.workspace.onDidSaveTextDocument(() => panel.post({ type: "fileSaved" })),
      { dispose: () => this.#rehearsal.abort() },
      {
        dispose: () =>
          Promise.resolve(this.#starting)
            .catch(() => undefined)
            .then(onClosed),
      },
    );
    panel.on({
      ready: offer,
      approve: (approval) => this.#once(() => this.#start(approval, approval.commands)),
      retune: ({ choices }) => this.#once(() => this.#retune(choices)),
      rehearse: async ({ requestId, ...shown }) => {
        this.#rehearsal.abort();
        const { signal } = (this.#rehearsal = new AbortController());
        const launch = await this.#launchOf(shown, true);
        panel.post({
          type: "forecast",
          requestId,
          forecast: await forecast(await this.#runs(), launch, signal),
        });
      },
      stopRehearsal: () => this.#rehearsal.abort(),
      planAmend: async ({ requestId, ...shown }) => {
        // The panel asks again when it has the new text.
        if ((await this.#script.current()).revision !== shown.revision) return;
        const plan = await (await this.#runs()).planAmend(amends!, await this.#launchOf(shown, false));
        panel.post({ type: "amendPlan", requestId, plan });
      },
      runAction: ({ action }) => vscode.commands.executeCommand(`dwf.${action}`, amends),
    });
  }

  #runs() {
    return this.services.runsOf(this.proposal.folder);
  }

  async #sendOffer(): Promise<void> {
    const { folder, name, rehearsal = false, amends } = this.proposal;
    const [defaults, { check }, before] = await Promise.all([
      this.services.defaultSettings(folder),
      this.#script.current(),
      this.#predecessor,
    ]);
    const args = Object.entries(this.proposal.args ?? before?.origin?.args ?? {});
    const argTexts = Object.fromEntries(
      args.map(([arg, value]) => [arg, argText(value, check.header?.args[arg]?.type)]),
    );
    const given = Object.entries({ ...before?.settings, ...this.proposal.settings }).filter(
      ([, value]) => value !== undefined,
    );
    const settings: RunSettings = { ...defaults, ...Object.fromEntries(given) };
    settings.modelMap = { ...defaults.modelMap, ...settings.modelMap };
    this.panel.post({
      type: "offer",
      offer: { name, rehearsal, amends: amends !== undefined, choices: { settings, argTexts } },
    });
  }

  async #sendModels(): Promise<void> {
    const externalTools = this.services.externalTools.list().map(({ name }) => name);
    this.panel.post({ type: "models", models: await this.services.models.list(), externalTools });
  }

  /** Built from the very text that the panel showed. */
  async #launchOf({ revision, choices }: Shown, rehearsal: boolean): Promise<Launch> {
    requireTrust();
    const { uri, name } = this.proposal;
    const { fileName, source, check, revision: latest } = await this.#script.current();
    if (latest !== revision)
      throw new Refusal(
        t("{0} changed just now, so nothing was started. Look it over and try again.", fileName),
      );
    const [problem] = choiceProblems(check, choices);
    if (problem) throw new Refusal(problem.message);
    const { runnable: script } = await this.services.compile({ source, lower: true });
    if (!script) throw new Refusal(t("{0} has errors, so nothing was started.", fileName));
    const scriptPath = uri.scheme === "file" ? uri.fsPath : (await this.#predecessor)?.origin?.scriptPath;
    return {
      name,
      scriptPath,
      script,
      args: chosenArgs(script, choices).args,
      settings: choices.settings,
      rehearsal,
    };
  }

  /** A second click starts nothing, unless the first was refused. The run's view then takes the panel's place. */
  async #once(start: () => Promise<string | undefined>): Promise<void> {
    if (this.#starting) return;
    const runId = await (this.#starting = start()).catch((error: unknown) => {
      this.#starting = undefined;
      throw error;
    });
    if (runId !== undefined) await this.showRun(runId);
    this.panel.view.dispose();
  }

  async #start(shown: Shown, commands: CommandChoices): Promise<string | undefined> {
    const { folder, rehearsal = false, amends } = this.proposal;
    const launch = await this.#launchOf(shown, rehearsal);
    // Closing the panel while the script was being lowered takes the approval back.
    if (this.panel.closed) return undefined;
    const predecessor = amends === undefined ? undefined : { runId: amends, commands };
    return (await this.services.launch(folder, launch, predecessor)).runId;
  }

  async #retune({ settings: { concurrency, maxRequests, maxTokens, maxCost } }: Choices): Promise<string> {
    const runId = this.proposal.amends!;
    await (
      await this.#runs()
    ).control(runId, { kind: "retune", settings: { concurrency, maxRequests, maxTokens, maxCost } });
    return runId;
  }
}
