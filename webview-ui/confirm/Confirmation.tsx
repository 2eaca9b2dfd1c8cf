import { t } from "@vscode/l10n";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { mostByStep, repriced } from "../../extension/protocol/forecast";
import type { ModelInfo } from "../../extension/protocol/model";
import { choiceProblems, chosenModels } from "../../extension/protocol/panels/choices";
import type { Choices, Offer, ShownScript } from "../../extension/protocol/panels/messages";
import type { CommandChoice, LeftOverChoice } from "../../extension/protocol/reuse";
import type { RunSettings } from "../../extension/protocol/settings";
import { Button, Notice, Tag } from "../components/controls";
import { calledFiles, withCalledText } from "../../extension/protocol/library";
import { Diagnostics } from "../components/Diagnostics";
import { useWide } from "../components/useSize";
import { ForecastNotice } from "../graph/ForecastNotice";
import { GraphPane } from "../graph/GraphPane";
import { indexOf } from "../graph/ScriptIndex";
import { send, useKept, useMessage } from "../host";
import { AmendSections } from "./AmendSections";
import { ArgsForm } from "./ArgsForm";
import { useSettled, useUnseenChange } from "./changes";
import { ChangedNotice, UnchangedNotice } from "./notices";
import { Commands, Deliverables, Phases, Terms } from "./Outline";
import { useForecast, usePlan, useProposal } from "./requests";
import { ModelForm, PermissionsForm } from "./SettingsForm";
import { Source } from "./Source";
import { hasAsks, mayAsk, mayEdit } from "../../extension/protocol/script";
import { ReuseSection } from "./ReuseSection";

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
  const [leftOver, setLeftOver] = useKept<LeftOverChoice | undefined>("leftOver", undefined);
  const [fresh, setFresh] = useKept("fresh", offer.choices.fresh === true);
  const [fromScratch, setFromScratch] = useKept("fromScratch", false);
  const amends = offer.amends && !fromScratch;
  const unseen = useUnseenChange(withCalledText({ ...script.check, source: script.source }));
  const areDefaultsSettled = useSettled(JSON.stringify(offer.choices.settings));
  const settings = { ...offer.choices.settings, ...changed };
  const choices: Choices = { argTexts, settings, fresh, fromScratch };
  const form = {
    settings,
    onChange: (change: Partial<RunSettings>) => setChanged({ ...changed, ...change }),
  };

  const problems = choiceProblems(check, choices, offer.rehearsal ? undefined : models);
  const blocker = problems[0]?.message;
  const runnable = check.ok && choiceProblems(check, choices).length === 0;
  const { forecast, rehearsing, toggle } = useForecast({ revision, choices });
  const reuses = runnable && !offer.rehearsal && (offer.amends || hasAsks(check));
  const reuse = usePlan(
    { revision, choices },
    reuses && (offer.amends ? amends : !fresh && models !== undefined),
  );
  const amend = amends && reuse.plan && "oldSource" in reuse.plan ? reuse.plan : undefined;
  const ifTrusted = trustEdits && amend?.doubtfulEdits?.ifTrusted;
  const isReady = runnable && !blocker && (offer.rehearsal || models !== undefined);
  const proposal = useProposal({ revision, choices }, isReady);

  // A click may come before the proposal does. It counts only for what was on screen then.
  const onScreen = JSON.stringify([revision, choices]);
  const [approved, setApproved] = useState<string>();
  const starting = approved === onScreen;
  useMessage("problem", () => setApproved(undefined));
  useEffect(() => {
    // An effect runs a frame late, so that of an earlier render must not clear a click made since.
    if (!starting && approved !== undefined) setApproved(undefined);
    else if (starting && proposal)
      send({ type: "approve", proposalId: proposal.id, commands: { each: decisions, trustEdits, leftOver } });
  }, [starting, proposal]);
  const retunes = proposal?.retunes === true;
  const planned = !amends || retunes || (reuse.isCurrent && !amend?.unchanged);
  const reuseChoice = offer.amends
    ? { reuses: amends, onChange: (reuses: boolean) => setFromScratch(!reuses) }
    : { reuses: !fresh, onChange: (reuses: boolean) => setFresh(!reuses) };
  const mainAction = offer.rehearsal
    ? { icon: "beaker", label: t("Start rehearsal") }
    : retunes
      ? { icon: "check", label: t("Apply limits") }
      : { icon: "play", label: t("Approve and run") };

  const { modelMap } = chosenModels(check, choices, models ?? []);
  const wide = useWide();
  const index = useMemo(() => indexOf(check, script.source), [script]);
  // It stays while the next proposal is on its way, or the form would jump at each keystroke.
  const latest = useRef(proposal);
  if (proposal) latest.current = proposal;
  const willRun = (amends && latest.current?.filled) || check;
  const source = useMemo(() => <Source source={script.source} called={calledFiles(check)} />, [script]);
  const phases = useMemo(() => index && <Phases index={index} forecast={forecast} />, [index, forecast]);
  // It leads when a run is run again. On a first run, what will happen matters more.
  const reuseSection = reuses && (
    <ReuseSection
      plan={ifTrusted || reuse.plan}
      onRequest={reuse.request}
      choice={amend?.live ? undefined : reuseChoice}
    />
  );
  const plan = (
    <div class="plan" role="group" aria-label={t("Plan")} tabIndex={0}>
      {offer.amends && reuseSection}
      {amend && (
        <AmendSections
          plan={{ ...amend, ...ifTrusted }}
          leftOver={leftOver}
          onLeftOver={setLeftOver}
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
      <Commands script={willRun} sitesInFile={check.sites} rehearsal={offer.rehearsal} />
      <Deliverables script={willRun} />
      {!offer.amends && reuseSection}
      {!offer.rehearsal && mayAsk(willRun) && (
        <>
          <ModelForm
            {...form}
            settings={{ ...settings, modelMap }}
            models={models ?? []}
            named={check.models}
            problems={problems}
          />
          <PermissionsForm {...form} externalTools={externalTools} mayEdit={mayEdit(willRun)} />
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
            {amends && <Tag>{t("Builds on an earlier run")}</Tag>}
          </h1>
          <p class="muted clamp" title={check.header?.description}>
            {check.header?.description ?? script.fileName}
          </p>
        </div>
        <div class="actions">
          <Button
            look="primary"
            icon={mainAction.icon}
            disabled={!isReady || !planned || starting || unseen !== undefined || !areDefaultsSettled}
            title={unseen ? t("Accept the changes to the script first.") : blocker}
            onClick={() => setApproved(onScreen)}
          >
            {mainAction.label}
          </Button>
          {!amends && !offer.rehearsal && (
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
        {!offer.rehearsal && check.ok && <Terms script={willRun} settings={settings} />}
      </header>
      <div class="notices">
        {unseen && check.ok && <ChangedNotice fileName={script.fileName} change={unseen} />}
        {offer.isStoredCopy && (
          <Notice kind="info">
            {t("The script has no file any more, so this is the copy that the run stored.")}
          </Notice>
        )}
        {latest.current?.warnings.map((warning) => (
          <Notice key={warning} kind="warning">
            {warning}
          </Notice>
        ))}
        <Diagnostics script={script} consequence={t("Nothing can run until that is put right.")} />
        {check.ok && blocker && (
          <Notice
            kind="warning"
            actions={
              !offer.rehearsal &&
              models?.length === 0 && (
                <Button onClick={() => send({ type: "addProvider" })}>{t("Add Model Provider")}</Button>
              )
            }
          >
            {blocker}
          </Notice>
        )}
        {offer.rehearsal && (
          <Notice kind="info">
            {t(
              "A rehearsal uses no model: files are really read, commands are skipped and answers are made up.",
            )}
          </Notice>
        )}
        {forecast && index && (
          <ForecastNotice
            forecast={repriced(forecast, { ...settings, modelMap }, models ?? [])}
            index={index}
            budget={settings}
            showsError
          />
        )}
        {retunes && (
          <Notice kind="info">{t("Only its limits change, so the run goes on and no other starts.")}</Notice>
        )}
        {!retunes && runnable && reuse.isCurrent && amend?.unchanged && (
          <UnchangedNotice live={amend.live} onFromScratch={() => setFromScratch(true)} />
        )}
        {!retunes && amend?.live && !amend.unchanged && (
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
            overlay={{ forecast: forecast && mostByStep(forecast) }}
            plan={wide ? undefined : plan}
            script={source}
          />
        )}
      </div>
    </>
  );
}
