import { t } from "@vscode/l10n";
import { ARTIFACT_ICONS } from "../../extension/wording/artifactIcons";
import { groupBy } from "../../extension/base/groupBy";
import type { GraphStep } from "../../extension/protocol/graphs";
import { type Forecast, stepRange } from "../../extension/protocol/forecast";
import {
  type ArtifactKind,
  asItWillRun,
  type CommandCall,
  mayAsk,
  mayEdit,
  type ScriptManifest,
} from "../../extension/protocol/script";
import type { RunSettings } from "../../extension/protocol/settings";
import { rangeWords } from "../../extension/wording/forecast";
import { budgetWords, commandLine, plural } from "../../extension/wording/words";
import { Button, classes, Icon, Section, Tag } from "../components/controls";
import { hueClass, traitsOf } from "../graph/TileView";
import type { Tile } from "../graph/diagram";
import type { ScriptIndex } from "../graph/ScriptIndex";
import { send } from "../host";
import { listed } from "../words";

function Worker({ tiles, forecast }: { tiles: Tile[]; forecast?: Forecast }) {
  const first = tiles[0]!;
  if (first.family === "reads")
    return (
      <li class="worker">
        <Icon name="search" /> {t("reads the workspace")}
      </li>
    );
  const stacked = tiles.find((tile) => tile.stack);
  const size = stacked?.stack?.size;
  const rehearsed =
    forecast &&
    stepRange(
      forecast,
      tiles.flatMap((tile) => tile.steps),
    );
  return (
    <li class={classes("worker", hueClass(first.hue))} title={traitsOf(stacked ?? first).join("\n")}>
      {first.icon && <Icon name={first.icon} />}
      <span class="worker-name">{first.icon === "terminal" ? first.text : first.title}</span>
      {rehearsed && <Tag>≈ {rangeWords(rehearsed)}</Tag>}
      {!rehearsed && size !== undefined && <Tag>× {size}</Tag>}
      {!rehearsed && stacked && size === undefined && <Tag tone="warning">{t("number depends on data")}</Tag>}
      {tiles.some((tile) => tile.loops) && <Tag>{t("repeats")}</Tag>}
      {tiles.every((tile) => tile.maybe) && !stacked && <Tag>{t("if needed")}</Tag>}
    </li>
  );
}

export function Phases({ index, forecast }: { index: ScriptIndex; forecast?: Forecast }) {
  const { phases, steps } = index.graphs.causal;
  const byPhase = groupBy(steps, ({ phase }) => phase);
  const workerOf = ({ siteId, lane }: GraphStep) => (index.commands.has(siteId) ? siteId : lane);
  const shown = phases.filter(({ id }) => id !== "unphased" || byPhase.has(id));
  if (shown.length === 0) return null;
  return (
    <Section title={t("What will happen")}>
      <ol class="phases">
        {shown.map(({ id, name }) => (
          <li key={id}>
            <strong>
              {id !== "unphased"
                ? name
                : shown.length > 1
                  ? t("Before the first phase")
                  : t("The whole script")}
            </strong>
            <ul class="workers">
              {[...groupBy(byPhase.get(id) ?? [], workerOf)].map(([key, own]) => (
                <Worker key={key} tiles={own.map((step) => index.tileOf(step))} forecast={forecast} />
              ))}
            </ul>
          </li>
        ))}
      </ol>
    </Section>
  );
}

const hasComputedPart = ({ args, cwd, env = [] }: CommandCall) =>
  [...args, cwd, ...env.map(({ value }) => value)].some((word) => word?.literal === false);

interface CommandsProps {
  script: ScriptManifest;
  /** A command in a hole's kept code has no line to go to. */
  sitesInFile: ScriptManifest["sites"];
  rehearsal: boolean;
}

export function Commands({ script, sitesInFile, rehearsal }: CommandsProps) {
  const sites = new Map(sitesInFile.map((site) => [site.id, site]));
  const commands = script.commands.flatMap((command) => asItWillRun(command));
  return (
    <Section title={t("Commands")}>
      {script.commands.length === 0 && <p class="muted">{t("The script itself runs no commands.")}</p>}
      <ul class="rows">
        {commands.map((command, at) => {
          const site = sites.get(command.siteId);
          return (
            <li key={at} class="row command">
              <Icon name="terminal" />
              <code class="grow">{commandLine(command.program, command.args, command)}</code>
              {command.inWorktree && <Tag>{t("in a worktree")}</Tag>}
              {site && (
                <Button look="link" onClick={() => send({ type: "reveal", range: site })}>
                  {t("line {0}", site.line)}
                </Button>
              )}
            </li>
          );
        })}
      </ul>
      {commands.some(hasComputedPart) && (
        <p class="muted">{t("Arguments in ‹angle brackets› are worked out during the run.")}</p>
      )}
      {rehearsal && script.commands.length > 0 && <p class="muted">{t("A rehearsal skips them.")}</p>}
    </Section>
  );
}

const KIND_WORDS: Record<ArtifactKind, string> = {
  file: t("file"),
  markdown: t("document"),
  chart: t("live chart"),
  table: t("live table"),
  metrics: t("live metrics"),
  board: t("live board"),
  graph: t("live graph"),
};

export function Deliverables({ script }: { script: ScriptManifest }) {
  if (script.artifacts.length === 0) return null;
  return (
    <Section title={t("Deliverables")}>
      <ul class="workers">
        {script.artifacts.map(({ id, kind, title, primary }) => (
          <li key={id} class="row">
            <Icon name={ARTIFACT_ICONS[kind]} />
            <span>
              {title ?? id} <span class="muted">({KIND_WORDS[kind]})</span>{" "}
              {primary && <Tag>{t("main")}</Tag>}
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

/** What an approval grants, kept beside the button because the forms may be scrolled out of view. */
export function Terms({ script, settings }: { script: ScriptManifest; settings: RunSettings }) {
  const { allowedCommands, externalTools, model } = settings;
  const readOnly = settings.readOnly || !mayEdit(script);
  const granted = [...(readOnly ? [] : allowedCommands), ...externalTools];
  const hasSubagents = mayAsk(script);
  const terms = {
    terminal:
      script.commands.length > 0
        ? t("Runs {0}", plural(script.commands.flatMap((command) => asItWillRun(command)).length, "command"))
        : t("No commands of its own"),
    [readOnly ? "lock" : "edit"]:
      hasSubagents && (readOnly ? t("Subagents only read") : t("Subagents may edit files")),
    "git-merge":
      script.sites.some((site) => site.kind === "world-read" && site.op === "merge") &&
      t("Merges worktrees into the workspace"),
    "git-branch": script.makesBranches && t("May add branches to the repository"),
    references: script.workflows && t("Calls {0}", listed(script.workflows)),
    unlock: hasSubagents && granted.length > 0 && t("May use {0}", listed(granted)),
    sparkle: hasSubagents && model,
    dashboard: hasSubagents && t("Up to {0}", budgetWords(settings)),
  };
  return (
    <ul class="workers terms" aria-label={t("Terms")}>
      {Object.entries(terms).map(
        ([icon, words]) =>
          words && (
            <li key={icon} class="worker">
              <Icon name={icon} /> {words}
            </li>
          ),
      )}
    </ul>
  );
}
