import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { ModelCatalog } from "../../protocol/model";
import { hasAsks } from "../../protocol/script";
import type { RunSummary } from "../../protocol/state/summary";
import { describeCall, formatUsage, statusWords } from "../../wording/words";
import type { Launch, OwnedRun, ResumeOptions, RunListener, Runs } from "../../runs/api";
import { announceSettled, announceStall } from "./announce";
import { noModelRefusal } from "../models/catalog";
import type { Prompts } from "../needsYou/prompts";
import { command, confirm, GuidedRefusal, showFailure } from "../ui/notify";
import type { RunDirectory } from "./runDirectory";
import { isResumable } from "./runFilters";
import type { LocatedRun, Predecessor } from "../services";
import { runTitle, someOf } from "../ui/words";
import { requireTrust } from "../workspaceGuards";

function confirmRerun(title: string, commands: string[]): Promise<boolean> {
  const [question, warning] =
    commands.length === 1
      ? [
          t("{0} was cut off in the middle of a command.", title),
          t("Some or all of the work may already be done. Resuming runs it again from the start."),
        ]
      : [
          t("{0} was cut off in the middle of {1} commands.", title, commands.length),
          t("Some or all of the work may already be done. Resuming runs them again from the start."),
        ];
  return confirm(question, `${someOf(commands, "\n")}\n\n${warning}`, t("Run Again and Resume"));
}

function confirmResume(summary: RunSummary): Promise<boolean> {
  return confirm(
    t("Resume {0}?", runTitle(summary)),
    t("It is {0}, and has used {1}.", statusWords(summary), formatUsage(summary.usage)),
    t("Resume"),
  );
}

/** Starts and resumes runs in this window, and tells the user what becomes of them. */
export class Launcher {
  constructor(
    private readonly directory: RunDirectory,
    private readonly models: ModelCatalog,
    private readonly prompts: Prompts,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async start(
    folder: vscode.WorkspaceFolder,
    launch: Launch,

    amends?: Predecessor,
  ): Promise<OwnedRun> {
    requireTrust();
    if (!launch.rehearsal && hasAsks(launch.script)) await this.#requireModel(launch.settings.model);
    const runs = await this.directory.runsOf(folder);
    return this.#follow(runs, (listener) =>
      amends ? runs.amend(amends.runId, launch, amends.commands, listener) : runs.start(launch, listener),
    );
  }

  /** Asks the user, unless they have `agreed` already. False if they declined. */
  async resume(
    { runs, summary }: LocatedRun,
    { settings, agreed }: Pick<ResumeOptions, "settings"> & { agreed?: boolean },
  ): Promise<boolean> {
    requireTrust();
    if (!isResumable(summary))
      throw new Refusal(t("There is nothing to resume. {0}: {1}.", summary.name, statusWords(summary)));
    const cutOff = (await runs.cutOffCommands(summary.runId)).map(describeCall);
    const rerunCommands = cutOff.length > 0;
    if (!(await (rerunCommands ? confirmRerun(runTitle(summary), cutOff) : agreed || confirmResume(summary))))
      return false;
    await this.#follow(runs, (listener) => runs.resume(summary.runId, { settings, rerunCommands }, listener));
    return true;
  }

  async #requireModel(id: string | undefined): Promise<void> {
    const available = await this.models.list();
    if (available.length === 0) throw noModelRefusal();
    if (available.some((model) => model.id === id)) return;
    throw new GuidedRefusal(
      id
        ? t("The model {0} is not available. Choose one that is.", id)
        : t("No model is chosen. Choose one."),
      {
        [t("Select Default Model")]: command("dwf.selectModel"),
      },
    );
  }

  async #follow(runs: Runs, open: (listener: RunListener) => Promise<OwnedRun>): Promise<OwnedRun> {
    const openedAt = Date.now();
    const owned = await open((events, state) => {
      for (const event of events) {
        if (event.type === "run-stalled" && event.at >= openedAt) announceStall(state, event.silentMs);
      }
      this.prompts.update(runs, state);
    });
    this.log.info(`${owned.runId} is running.`);
    owned.settled
      .then((state) => {
        this.log.info(`${owned.runId} ${state.status}. ${state.reason ?? ""} ${state.error?.message ?? ""}`);
        announceSettled(state, async (settings) =>
          this.resume(await this.directory.find(owned.runId), { settings, agreed: true }),
        );
      })
      .catch(showFailure);
    return owned;
  }
}
