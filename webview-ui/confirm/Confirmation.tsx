import { t } from "@vscode/l10n";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { ModelInfo } from "../../extension/protocol/model";
import { choiceProblems, chosenModels } from "../../extension/protocol/panels/choices";
import type { Choices, Offer, ShownScript } from "../../extension/protocol/panels/messages";
import type { CommandChoice } from "../../extension/protocol/reuse";
import type { RunSettings } from "../../extension/protocol/settings";
import { Button, Notice, Tag } from "../components/controls";
import { Diagnostics } from "../components/Diagnostics";
import { useWide } from "../components/useSize";
import { GraphPane } from "../graph/GraphPane";
import { indexOf } from "../graph/ScriptIndex";
import { send, useKept, useMessage } from "../host";
import { AmendSections } from "./AmendSections";
import { ArgsForm } from "./ArgsForm";
import { ForecastNotice } from "./ForecastNotice";
import { ChangedNotice, UnchangedNotice } from "./notices";
import { Commands, Deliverables, Phases, Terms } from "./Outline";
import { useAmendPlan, useForecast, useProposal } from "./requests";
import { ModelForm, PermissionsForm } from "./SettingsForm";
import { Source } from "./Source";

interface ConfirmationProps {
  offer: Offer;
  script: ShownScript;
  /** Absent until the providers have answered. */
  models?: ModelInfo[];
  externalTools: string[];
}

export function Confirmation({ offer, script, models, externalTools }: ConfirmationProps) {
  const { check, revision } = script;
  // Only what the user changed is kept, so that a default model that turns up later still applies.
  const [argTexts, setArgTexts] = useKept("args", offer.choices.argTexts);
  const [changed, setChanged] = useKept<Partial<RunSettings>>("settings", {});
  const [decisions, setDecisions] = useKept<Record<string, CommandChoice>>("commands", {});
  const [trustEdits, setTrustEdits] = useKept("trustEdits", false);
  const settings = { ...offer.choices.settings, ...changed };
  const choices: Choices = { argTexts, settings };
  const form = {
    settings,
    onChange: (change: Partial<RunSettings>) => setChanged({ ...changed, ...change }),
  };

  const problems = choiceProblems(check, choices, offer.rehearsal ? undefined : models);
  const blocker = problems[0]?.message;
  const runnable = check.ok && choiceProblems(check, choices).length === 0;
  const { forecast, rehearsing, toggle } = useForecast({ revision, choices });
  const amend = useAmendPlan({ revision, choices }, offer.amends && runnable);
  const isReady = runnable && !blocker && (offer.rehearsal || models !== undefined);
  const proposal = useProposal({ revision, choices }, isReady);

  // A click may come before the proposal does. It counts only for what was on screen then.
  const onScreen = JSON.stringify([revision, choices]);
  const [approved, setApproved] = useState<string>();
  const starting = approved === onScreen;
  useMessage("problem", () => setApproved(undefined));
  useEffect(() => {
    if (!starting) setApproved(undefined);
    else if (proposal)
      send({ type: "approve", proposalId: proposal.id, commands: { each: decisions, trustEdits } });
  }, [starting, proposal]);
  const retunes = proposal?.retunes === true;
  const planned = !offer.amends || retunes || (amend.isCurrent && !amend.plan?.unchanged);

  const wide = useWide();
  const index = useMemo(() => indexOf(check, script.source), [script]);
  const source = useMemo(() => <Source source={script.source} />, [script]);
  const phases = useMemo(() => index && <Phases index={index} forecast={forecast} />, [index, forecast]);
  const plan = (
    <div class="plan" role="group" aria-label={t("Plan")} tabIndex={0}>
      {offer.amends && runnable && !amend.plan && <p class="muted">{t("Working out what can be reused…")}</p>}
      {amend.plan && (
        <AmendSections
          plan={amend.plan}
          source={script.source}
          decisions={decisions}
          onDecide={setDecisions}
          trustEdits={trustEdits}
          onTrustEdits={setTrustEdits}
        />
      )}
      {phases}
      <ArgsForm
        specs={check.header?.args ?? {}}
        texts={argTexts}
        problems={problems}
        onChange={setArgTexts}
      />
      <Commands script={check} rehearsal={offer.rehearsal} />
      <Deliverables script={check} />
      {!offer.rehearsal && check.sites.some(({ kind }) => kind === "ask" || kind === "hole") && (
        <>
          <ModelForm
            {...form}
            settings={{ ...settings, modelMap: chosenModels(check, choices, models ?? []).modelMap }}
            models={models ?? []}
            named={check.models}
            problems={problems}
          />
          <PermissionsForm {...form} externalTools={externalTools} />
        </>
      )}
    </div>
  );
  return (
    <>
      <header class="page-header">
        <div class="grow">
          <h1>
            {offer.name} {offer.rehearsal && <Tag tone="warning">{t("Rehearsal")}</Tag>}
            {offer.amends && <Tag>{t("Amends an earlier run")}</Tag>}
          </h1>
          <p class="muted clamp" title={check.header?.description}>
            {check.header?.description ?? script.fileName}
          </p>
        </div>
        <div class="actions">
          <Button
            look="primary"
            icon={retunes ? "check" : "play"}
            disabled={!isReady || !planned || starting}
            title={blocker}
            onClick={() => setApproved(onScreen)}
          >
            {retunes ? t("Apply limits") : t("Approve and run")}
          </Button>
          {!offer.amends && (
            <Button
              icon={rehearsing ? "debug-stop" : "beaker"}
              disabled={!runnable}
              title={t("Count the asks by running the script with no model, no commands and no edits")}
              onClick={toggle}
            >
              {rehearsing ? t("Stop rehearsing") : t("Rehearse")}
            </Button>
          )}
          <Button onClick={() => send({ type: "close" })}>{t("Cancel")}</Button>
        </div>
        {!offer.rehearsal && check.ok && <Terms script={check} settings={settings} />}
      </header>
      <div class="notices">
        <ChangedNotice script={script} />
        <Diagnostics script={script} consequence={t("Nothing can run until that is put right.")} />
        {check.ok && blocker && <Notice kind="warning">{blocker}</Notice>}
        {offer.rehearsal && (
          <Notice kind="info">
            {t(
              "A rehearsal uses no model: files are really read, commands are skipped and answers are made up.",
            )}
          </Notice>
        )}
        {forecast && index && (
          <ForecastNotice forecast={forecast} index={index} maxRequests={settings.maxRequests} />
        )}
        {retunes && (
          <Notice kind="info">{t("Only its limits change, so the run goes on and no other starts.")}</Notice>
        )}
        {!retunes && runnable && amend.isCurrent && amend.plan?.unchanged && (
          <UnchangedNotice live={amend.plan.live} />
        )}
        {!retunes && amend.plan?.live && !amend.plan.unchanged && (
          <Notice kind="info">
            {t("The earlier run is still going. Approving stops it, and takes over its work.")}
          </Notice>
        )}
      </div>
      <div class="columns">
        {(wide || !index) && plan}
        {index && (
          <GraphPane
            index={index}
            overlay={{ forecast: forecast?.byStep }}
            plan={wide ? undefined : plan}
            script={source}
          />
        )}
      </div>
    </>
  );
}
