import { t } from "@vscode/l10n";
import type { AmendPlan, CommandChoice, LeftOverChoice, PlannedStep } from "../../extension/protocol/reuse";
import { permissionWords } from "../../extension/wording/reuse";
import { Icon, Section } from "../components/controls";
import { usePage } from "../components/paging";
import { ScriptDiff } from "./ScriptDiff";

type Decisions = Record<string, CommandChoice>;

interface AmendProps {
  plan: AmendPlan;
  decisions: Decisions;
  onDecide: (decisions: Decisions) => void;
  trustEdits: boolean;
  onTrustEdits: (trust: boolean) => void;
  leftOver?: LeftOverChoice;
  onLeftOver: (choice?: LeftOverChoice) => void;
}

function DoubtfulEdits({ paths, trustEdits, onTrustEdits }: AmendProps & { paths: string[] }) {
  const { shown, pager } = usePage(paths, 12);
  return (
    <Section title={t("Changed while a command ran")}>
      <p class="muted">{t("These count as your edits, since nothing shows who made them.")}</p>
      {shown.map((path) => (
        <div key={path} class="row command">
          <code>{path}</code>
        </div>
      ))}
      {pager}
      <label class="choice">
        <input
          type="checkbox"
          checked={trustEdits}
          onInput={(event) => onTrustEdits(event.currentTarget.checked)}
        />
        {t("The commands made these changes, not I")}
      </label>
    </Section>
  );
}

function RepeatedCommands({ steps: planned, decisions, onDecide }: AmendProps & { steps: PlannedStep[] }) {
  const commands = planned.filter((step) => step.needsDecision);
  const { shown, pager } = usePage(commands, 12);
  if (commands.length === 0) return null;
  const picker = (label: string, steps: PlannedStep[]) => {
    const chosen = new Set(steps.map(({ stepId }) => decisions[stepId] ?? ""));
    const decide = (choice: string) => {
      const next = { ...decisions };
      for (const { stepId } of steps) {
        if (choice === "run" || choice === "keep") next[stepId] = choice;
        else delete next[stepId];
      }
      onDecide(next);
    };
    return (
      <select
        aria-label={label}
        value={chosen.size === 1 ? [...chosen][0] : "mixed"}
        onInput={(event) => decide(event.currentTarget.value)}
      >
        <option value="">{t("Ask me then")}</option>
        <option value="run">{t("Run it again")}</option>
        {steps.some((step) => step.needsDecision?.canKeep) && (
          <option value="keep">{t("Keep its result")}</option>
        )}
        {chosen.size > 1 && (
          <option value="mixed" disabled>
            {t("As chosen below")}
          </option>
        )}
      </select>
    );
  };
  return (
    <Section title={t("Commands that already ran")}>
      {commands.length > 1 && (
        <div class="row command">
          <span class="grow">{t("All {0}", commands.length)}</span>
          {picker(t("All commands"), commands)}
        </div>
      )}
      {shown.map((step) => (
        <div key={step.stepId} class="row command">
          <code class="grow">{step.label}</code>
          {picker(step.label, [step])}
        </div>
      ))}
      {pager}
    </Section>
  );
}

function LeftOverEdits({ plan, leftOver, onLeftOver }: AmendProps) {
  const { shown, pager } = usePage(plan.leftOver, 12);
  return (
    <Section title={t("Left-over edits")}>
      <div class="row command">
        <span class="grow muted">
          {t("A command would start on these edits, which the reused steps never saw.")}
        </span>
        <select
          aria-label={t("Left-over edits")}
          value={leftOver ?? ""}
          onInput={(event) =>
            onLeftOver((event.currentTarget.value || undefined) as LeftOverChoice | undefined)
          }
        >
          <option value="">{t("Ask me then")}</option>
          <option value="undo">{t("Undo the edits")}</option>
          <option value="keep">{t("Keep the edits")}</option>
        </select>
      </div>
      {shown.map((path) => (
        <div key={path} class="row command">
          <code>{path}</code>
        </div>
      ))}
      {pager}
    </Section>
  );
}

/** What is new in an amend, and what the user must decide. */
export function AmendSections(props: AmendProps) {
  const { steps, doubtfulEdits, leftOver, buildsOn, newCommands, newPermissions, oldSource } = props.plan;
  const granted = [...newCommands.map((line) => <code>{line}</code>), ...newPermissions.map(permissionWords)];
  return (
    <>
      {buildsOn && <p>{t("That run was already run again. This builds on the newest run.")}</p>}
      {props.plan.filledHoles.map((name) => (
        <p key={name}>{t('The hole "{0}" keeps the code that you approved in the earlier run.', name)}</p>
      ))}
      {granted.length > 0 && (
        <Section title={t("Not approved before")}>
          {granted.map((grant) => (
            <div class="row command">
              <Icon name="warning" tone="warning" /> {grant}
            </div>
          ))}
        </Section>
      )}
      {doubtfulEdits && <DoubtfulEdits {...props} paths={doubtfulEdits.paths} />}
      <RepeatedCommands {...props} steps={steps} />
      {leftOver.length > 0 && <LeftOverEdits {...props} />}
      <Section title={t("Changes to the script")}>
        <ScriptDiff before={oldSource} after={props.plan.newSource} />
      </Section>
    </>
  );
}
