import { t } from "@vscode/l10n";
import { withRaise } from "../protocol/budget";
import { type Budget, raisesBudget, withChanges } from "../protocol/settings";
import { cutOffCommands } from "../protocol/state/selectors";
import type { OwnedRun, ResumeOptions } from "../runs/api";
import { runTitle } from "../wording/runs";
import { budgetWords, describeCall, formatUsage, statusWords } from "../wording/words";
import { checkSettings, refuseProblems } from "./checkSettings";
import type { Confirmation } from "./person";
import type { Project } from "./project";

export interface ResumeRequest extends Omit<ResumeOptions, "rerunCommands"> {
  /** The user has just clicked this run's own Resume. They are still asked before a command is repeated. */
  agreed?: boolean;
  /** Budgets to raise. Unlike `settings`, it is refused if the run has as much already. */
  raise?: Partial<Budget>;
}

/** The run is locked while the user is asked, so what they agree to is what goes on. */
export function resume(project: Project, runId: string, request: ResumeRequest = {}): Promise<OwnedRun> {
  const { runs, person } = project;
  project.requireTrust();
  return project.follow((listener) =>
    runs.resume(
      runId,
      async (state, summary) => {
        const { model, modelMap } = await project.defaultSettings();
        const own = withChanges({ ...state.settings, model, modelMap }, state.settings);
        const changes = { ...request.settings, ...(request.raise && withRaise(own, request.raise)) };
        const terms = { ...state.origin!, settings: withChanges(own, changes) };
        const { settings, problems } = await checkSettings(project, terms);
        refuseProblems(problems);

        const [title, launch] = [runTitle(summary), { ...terms, settings }];
        const raise = raisesBudget(state.settings, settings)
          ? [t("Its budget rises to {0}.", budgetWords(settings))]
          : [];
        const cutOff = cutOffCommands(state).map(describeCall);
        const where = t("It is {0}, and has used {1}.", statusWords(summary), formatUsage(summary.usage));
        const plain: Confirmation = {
          topic: "resume",
          question: t("Resume {0}?", title),
          detail: where,
          action: t("Resume"),
        };
        const asked = cutOff.length > 0 ? repeatQuestion(title, cutOff) : plain;
        if (cutOff.length > 0 || !request.agreed)
          await person.confirm({ ...asked, detail: [asked.detail, ...raise].join("\n"), launch });
        if (request.settings?.modelMap) await project.rememberModelMap(request.settings.modelMap);
        return { settings, rerunCommands: true, commands: request.commands, fresh: request.fresh };
      },
      listener,
    ),
  );
}

function repeatQuestion(title: string, items: string[]): Confirmation {
  const isOne = items.length === 1;
  return {
    topic: "repeatCommands",
    question: isOne
      ? t("{0} was cut off in the middle of a command.", title)
      : t("{0} was cut off in the middle of {1} commands.", title, items.length),
    items,
    detail: isOne
      ? t("Some or all of the work may already be done. Resuming runs it again from the start.")
      : t("Some or all of the work may already be done. Resuming runs them again from the start."),
    action: t("Run Again and Resume"),
  };
}
