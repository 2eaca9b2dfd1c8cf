import { t } from "@vscode/l10n";
import type { Plan, PlannedStep } from "../../extension/protocol/reuse";
import { addUsage, noUsage } from "../../extension/protocol/usage";
import { reasonWords, stepCounts } from "../../extension/wording/reuse";
import { formatUsage } from "../../extension/wording/words";
import { Button, Icon, Section } from "../components/controls";
import { usePage } from "../components/paging";
import { listed } from "../words";

const OPEN_UP_TO = 12;

const FATES: Record<PlannedStep["fate"], { title: string; icon: string; tone: string }> = {
  reuse: { title: t("Reused"), icon: "history", tone: "completed" },
  continue: { title: t("Continued"), icon: "debug-continue", tone: "running" },
  again: { title: t("Runs live"), icon: "refresh", tone: "running" },
  unknown: { title: t("Not known yet"), icon: "question", tone: "queued" },
};

function Fate({ fate, steps }: { fate: PlannedStep["fate"]; steps: PlannedStep[] }) {
  const { title, icon, tone } = FATES[fate];
  const { shown, pager } = usePage(steps, OPEN_UP_TO);
  const counts = stepCounts(steps);
  const usage = steps.map((step) => step.usage).reduce(addUsage, noUsage());
  return (
    <details class="fate" open={fate !== "reuse" && steps.length <= OPEN_UP_TO}>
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

interface ReuseProps {
  /** Absent until the host has answered. */
  plan?: Plan;
  onRequest: () => void;
  /** Absent if there is nothing to choose. */
  choice?: { reuses: boolean; onChange: (reuses: boolean) => void };
}

function Steps({ plan, onRequest }: ReuseProps) {
  if (!plan) return <p class="muted">{t("Working out what can be reused…")}</p>;
  const { steps, isWhole, isSkipped } = plan;
  if (isSkipped)
    return (
      <div class="row command">
        <span class="grow muted">
          {t("A dry run shows what will be reused. It runs this script's code, but no ask or command.")}
        </span>
        <Button onClick={onRequest}>{t("Dry run")}</Button>
      </div>
    );
  return (
    <>
      {(Object.keys(FATES) as PlannedStep["fate"][]).map((fate) => {
        const own = steps.filter((step) => step.fate === fate);
        return own.length > 0 && <Fate key={fate} fate={fate} steps={own} />;
      })}
      {isWhole && steps.length === 0 && <p class="muted">{t("There is nothing to reuse.")}</p>}
      {!isWhole && !steps.some(({ fate }) => fate === "unknown") && (
        <p class="muted">{t("What comes after is not known yet.")}</p>
      )}
    </>
  );
}

/** What the run takes from the cache and from the run that it amends, and why the rest runs. */
export function ReuseSection(props: ReuseProps) {
  const { choice } = props;
  return (
    <Section title={t("Reuse")}>
      {choice?.reuses === false ? (
        <p class="muted">{t("It starts from scratch: nothing comes from earlier runs or the cache.")}</p>
      ) : (
        <Steps {...props} />
      )}
      {choice && (
        <label class="choice">
          <input
            type="checkbox"
            checked={choice.reuses}
            onInput={(event) => choice.onChange(event.currentTarget.checked)}
          />
          {t("Reuse work that still holds")}
        </label>
      )}
    </Section>
  );
}
