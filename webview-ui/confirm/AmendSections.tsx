import { t } from "@vscode/l10n";
import type { AmendPlan, CommandChoice, PlannedStep } from "../../extension/protocol/reuse";
import { permissionWords, reasonWords } from "../../extension/wording/reuse";
import { addUsage, noUsage } from "../../extension/protocol/usage";
import { formatUsage, plural } from "../../extension/wording/words";
import { Icon, Section } from "../components/controls";
import { usePage } from "../components/paging";
import { ScriptDiff } from "./ScriptDiff";
import { listed } from "../words";

const FATES: Record<PlannedStep["fate"], { title: string; icon: string; tone: string }> = {
  reuse: { title: t("Reused"), icon: "history", tone: "completed" },
  continue: { title: t("Continued"), icon: "debug-continue", tone: "running" },
  again: { title: t("Runs again"), icon: "refresh", tone: "running" },
  unknown: { title: t("Not known yet"), icon: "question", tone: "queued" },
};

function Fate({ fate, steps }: { fate: PlannedStep["fate"]; steps: PlannedStep[] }) {
  const { title, icon, tone } = FATES[fate];
  const { shown, pager } = usePage(steps, 12);
  const counts = (["ask", "read", "command"] as const).flatMap((kind) => {
    const count = steps.filter((step) => step.kind === kind).length;
    return count > 0 ? plural(count, kind) : [];
  });
  const usage = steps.map((step) => step.usage).reduce(addUsage, noUsage());
  return (
    <details class="fate" open={fate !== "reuse"}>
      <summary>
        <Icon name={icon} tone={tone} /> <strong>{t("{0}:", title)}</strong>{" "}
        {fate === "reuse" && usage.requests > 0
          ? t("{0}, saving {1}", listed(counts), formatUsage(usage))
          : listed(counts)}
      </summary>
      <ul>
        {shown.map(({ stepId, label, reason }) => (
          <li key={stepId}>
            {label} {reason && <span class="muted">({reasonWords(reason)})</span>}
          </li>
        ))}
      </ul>
      {pager}
    </details>
  );
}

type Decisions = Record<string, CommandChoice>;

interface AmendProps {
  plan: AmendPlan;
  source: string;
  decisions: Decisions;
  onDecide: (decisions: Decisions) => void;
  trustEdits: boolean;
  onTrustEdits: (trust: boolean) => void;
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
  const commands = planned.filter(({ kind, fate }) => kind === "command" && fate !== "reuse");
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
        <option value="keep">{t("Keep its result")}</option>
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

/** What an amend keeps of the earlier run, and what is new in it. */
export function AmendSections(props: AmendProps) {
  const { doubtfulEdits, buildsOn, newCommands, newPermissions, oldSource } = props.plan;
  const steps = props.trustEdits && doubtfulEdits ? doubtfulEdits.stepsIfTrusted : props.plan.steps;
  const granted = [...newCommands.map((line) => <code>{line}</code>), ...newPermissions.map(permissionWords)];
  return (
    <>
      <Section title={t("From the earlier run")}>
        {buildsOn && <p>{t("That run was already amended. This builds on its newest successor.")}</p>}
        {steps.length === 0 && <p class="muted">{t("It finished no step, so there is nothing to reuse.")}</p>}
        {(Object.keys(FATES) as PlannedStep["fate"][]).map((fate) => {
          const own = steps.filter((step) => step.fate === fate);
          return own.length > 0 && <Fate key={fate} fate={fate} steps={own} />;
        })}
      </Section>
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
      <ScriptDiff before={oldSource} after={props.source} />
    </>
  );
}
