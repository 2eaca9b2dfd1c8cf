import { useMemo, useRef, useState } from "preact/hooks";
import type { ModelInfo } from "../../extension/protocol/model";
import { choiceProblems } from "../../extension/protocol/panelChoices";
import type { Choices, Forecast, Offer, ShownScript } from "../../extension/protocol/panels";
import { Button, Empty, IconButton, Notice, Tag } from "../components/controls";
import { Diagnostics } from "../components/Diagnostics";
import { HostProblem } from "../components/HostProblem";
import { useWide } from "../components/useSize";
import { GraphPane } from "../graph/GraphPane";
import { indexOf } from "../graph/ScriptIndex";
import { send, useKept, useLatestMessage, useMessage } from "../host";
import { ArgsForm } from "./ArgsForm";
import { ForecastNotice } from "./ForecastNotice";
import { Commands, Deliverables, Phases, Terms } from "./Outline";
import { ModelForm, PermissionsForm } from "./SettingsForm";
import { Source } from "./Source";

interface ConfirmationProps {
  offer: Offer;
  script: ShownScript;
  models?: ModelInfo[];
  externalTools: string[];
}

/** A forecast holds only for the script and args that were rehearsed. */
function useForecast(revision: number, choices: Choices) {
  const subject = JSON.stringify([revision, choices.argTexts]);
  const requests = useRef(0);
  const [asked, setAsked] = useState<{ subject: string; forecast?: Forecast }>();
  useMessage("forecast", ({ requestId, forecast }) => {
    if (asked && requestId === requests.current) setAsked({ ...asked, forecast });
  });
  useMessage("problem", () => setAsked(undefined));
  const current = asked?.subject === subject ? asked : undefined;
  const rehearsing = current !== undefined && !current.forecast;
  const toggle = () => {
    const requestId = ++requests.current;
    setAsked(rehearsing ? undefined : { subject });
    send(rehearsing ? { type: "stopRehearsal" } : { type: "rehearse", revision, choices, requestId });
  };
  return { forecast: current?.forecast, rehearsing, toggle };
}

function Confirmation({ offer, script, models, externalTools }: ConfirmationProps) {
  const { check, revision } = script;
  const [edited, setChoices] = useKept<Choices | undefined>("choices", undefined);
  const choices = edited ?? offer.choices;
  const { settings } = choices;
  const changeSettings = (change: object) => setChoices({ ...choices, settings: { ...settings, ...change } });
  const index = useMemo(() => indexOf(check, script.source), [check]);
  const source = useMemo(() => <Source source={script.source} />, [script.source]);
  const { forecast, rehearsing, toggle } = useForecast(revision, choices);
  const [seenRevision, setSeenRevision] = useState(revision);
  const wide = useWide();
  const [starting, setStarting] = useState(false);
  useMessage("problem", () => setStarting(false));

  const problems = choiceProblems(check, choices, offer.rehearsal ? undefined : models);
  const blocker = problems[0]?.message;
  const canRun = check.ok && !blocker && !starting && (offer.rehearsal || models !== undefined);
  const approve = () => {
    setStarting(true);
    send({ type: "approve", revision, choices });
  };
  const plan = (
    <div class="plan">
      {index && <Phases index={index} forecast={forecast} />}
      <ArgsForm
        specs={check.header?.args ?? {}}
        texts={choices.argTexts}
        problems={problems}
        onChange={(argTexts) => setChoices({ ...choices, argTexts })}
      />
      <Commands script={check} rehearsal={offer.rehearsal} />
      <Deliverables script={check} />
      {!offer.rehearsal && (
        <>
          <ModelForm
            settings={settings}
            onChange={changeSettings}
            models={models ?? []}
            named={check.models}
            problems={problems}
          />
          <PermissionsForm settings={settings} onChange={changeSettings} externalTools={externalTools} />
        </>
      )}
    </div>
  );
  return (
    <>
      <header class="page-header">
        <div class="grow">
          <h1>
            {offer.name} {offer.rehearsal && <Tag tone="warning">Rehearsal</Tag>}
          </h1>
          <p class="muted clamp" title={check.header?.description}>
            {check.header?.description ?? script.fileName}
          </p>
        </div>
        <div class="actions">
          <Button look="primary" icon="play" disabled={!canRun} title={blocker} onClick={approve}>
            Approve and run
          </Button>
          <Button
            icon={rehearsing ? "debug-stop" : "beaker"}
            disabled={!check.ok || choiceProblems(check, choices).length > 0}
            title="Count the asks by running the script with no model, no commands and no edits"
            onClick={toggle}
          >
            {rehearsing ? "Stop rehearsing" : "Rehearse"}
          </Button>
          <Button onClick={() => send({ type: "close" })}>Cancel</Button>
        </div>
        {!offer.rehearsal && <Terms script={check} settings={settings} />}
      </header>
      <div class="notices">
        {revision !== seenRevision && (
          <Notice
            kind="warning"
            actions={<IconButton icon="close" label="Dismiss" onClick={() => setSeenRevision(revision)} />}
          >
            {script.fileName} changed. This panel now shows the new version, and that is what will run.
          </Notice>
        )}
        <Diagnostics script={script} consequence="Nothing can run until that is put right." />
        {check.ok && blocker && <Notice kind="warning">{blocker}</Notice>}
        {offer.rehearsal && (
          <Notice kind="info">
            A rehearsal uses no model: files are really read, commands are skipped and answers are made up.
          </Notice>
        )}
        {forecast && index && (
          <ForecastNotice forecast={forecast} index={index} maxRequests={settings.maxRequests} />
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

export function ConfirmPage() {
  const offer = useLatestMessage("offer")?.offer;
  const script = useLatestMessage("script")?.script;
  const available = useLatestMessage("models");
  return (
    <main class="page confirm">
      <HostProblem />
      {offer && script ? (
        <Confirmation
          offer={offer}
          script={script}
          models={available?.models}
          externalTools={available?.externalTools ?? []}
        />
      ) : (
        <Empty>Checking the script…</Empty>
      )}
    </main>
  );
}
