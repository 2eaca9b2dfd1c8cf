import { t } from "@vscode/l10n";
import { useState } from "preact/hooks";
import type { ModelInfo } from "../../extension/protocol/model";
import {
  type SettingProblem,
  LIMIT_LABELS,
  LIMITS,
  type RunSettings,
} from "../../extension/protocol/settings";
import { chooseModel, splitModelId } from "../../extension/protocol/modelIds";
import { modelWords } from "../../extension/wording/models";
import { Button, Section } from "../components/controls";
import { send } from "../host";
import { toggled } from "../toggled";
import { Field } from "./Field";
import { listed } from "../words";

interface FormProps {
  settings: RunSettings;
  onChange: (change: Partial<RunSettings>) => void;
}

interface ModelFormProps extends FormProps {
  models: ModelInfo[];
  /** The model ids that the script names. */
  named: string[];
  problems: SettingProblem[];
}

export function ModelForm({ settings, onChange, models, named, problems }: ModelFormProps) {
  const problemAt = (name: string) => problems.find(({ field }) => field === name)?.message;
  const chosen = models.find(({ id }) => id === chooseModel(undefined, settings)?.id);
  const picker = (field: string, label: string, value: string | undefined, choose: (id: string) => void) => (
    <Field key={field} label={label} problem={problemAt(field)}>
      {(control) => {
        const known = models.some(({ id }) => id === value);
        return (
          <select
            {...control}
            value={known ? value : ""}
            onInput={(event) => choose(event.currentTarget.value)}
          >
            {!known && <option value="">{t("Choose a model…")}</option>}
            {models.map(({ id, name }) => (
              <option key={id} value={id}>
                {name} ({id})
              </option>
            ))}
          </select>
        );
      }}
    </Field>
  );
  return (
    <Section title={t("Model and budget")}>
      {picker("model", t("Model"), settings.model && splitModelId(settings.model).id, (model) =>
        onChange({ model }),
      )}
      <p class="row model-facts">
        {chosen && <span class="muted">{modelWords(chosen)}</span>}
        <Button look="link" onClick={() => send({ type: "addProvider" })}>
          {t("Add Model Provider")}
        </Button>
      </p>
      {named.map((id) =>
        picker(`model:${id}`, t("Where the script names {0}", id), chooseModel(id, settings)?.id, (model) =>
          onChange({ modelMap: { ...settings.modelMap, [id]: model } }),
        ),
      )}
      <div class="field-row">
        {LIMITS.map((name) => (
          <Field key={name} label={LIMIT_LABELS[name]()} problem={problemAt(name)}>
            {(control) => (
              <input
                {...control}
                type="number"
                min={name === "concurrency" ? 1 : 0}
                step={name === "maxCost" ? "any" : 1}
                defaultValue={String(settings[name])}
                onInput={(event) => onChange({ [name]: event.currentTarget.valueAsNumber })}
              />
            )}
          </Field>
        ))}
      </div>
      <p class="muted">{t("The run stops at the first budget that it reaches, and can be resumed.")}</p>
    </Section>
  );
}

function programsIn(text: string): string[] {
  return text
    .split(/[,，、]/)
    .map((name) => name.trim())
    .filter(Boolean);
}

export function PermissionsForm({
  settings,
  onChange,
  externalTools,
  mayEdit,
}: FormProps & { externalTools: string[]; mayEdit: boolean }) {
  const [typed, setTyped] = useState("");
  // The list can change under an open form, when the defaults arrive again.
  const allowed = settings.allowedCommands.join(", ");
  const commands = programsIn(typed).join(", ") === allowed ? typed : allowed;
  const granted = settings.externalTools;
  const tools = [...new Set([...externalTools, ...granted])].sort();
  const toggle = (tool: string) =>
    onChange({
      externalTools: toggled(granted, tool),
    });
  const mode = (readOnly: boolean, words: string) => (
    <label class="choice">
      <input
        type="radio"
        name="mode"
        checked={settings.readOnly === readOnly}
        onInput={() => onChange({ readOnly })}
      />
      {words}
    </label>
  );
  return (
    <Section title={t("Subagents may")}>
      {mayEdit ? (
        <div role="radiogroup" aria-label={t("Subagents may")}>
          {mode(false, t("Read, search and edit files in the workspace"))}
          {mode(true, t("Only read and search"))}
        </div>
      ) : (
        <p>{t("Only read and search, since the script makes each of them read-only.")}</p>
      )}
      {mayEdit && !settings.readOnly && (
        <Field
          label={t("Run without asking")}
          hint={t(
            "Programs or their first words, such as git status, separated by commas. Any other command asks you first.",
          )}
        >
          {(control) => (
            <input
              {...control}
              value={commands}
              placeholder={t("None")}
              spellcheck={false}
              onInput={({ currentTarget: { value } }) => {
                setTyped(value);
                onChange({ allowedCommands: programsIn(value) });
              }}
            />
          )}
        </Field>
      )}
      {tools.length > 0 && (
        <details>
          <summary>{t("Use tools of other extensions: {0}", listed(granted) || t("none"))}</summary>
          {tools.map((tool) => (
            <label key={tool} class="choice">
              <input type="checkbox" checked={granted.includes(tool)} onInput={() => toggle(tool)} />
              {tool}
            </label>
          ))}
        </details>
      )}
    </Section>
  );
}
