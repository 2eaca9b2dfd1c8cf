import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ArgSpec } from "../../extension/protocol/script";
import type { SettingProblem } from "../../extension/protocol/settings";
import { argText } from "../../extension/protocol/panels/choices";
import { Section } from "../components/controls";
import { Field } from "./Field";

interface ArgsFormProps {
  specs: Record<string, ArgSpec>;
  texts: Record<string, string>;
  problems: SettingProblem[];
  onChange: (texts: Record<string, string>) => void;
}

export function ArgsForm({ specs, texts, problems, onChange }: ArgsFormProps) {
  if (Object.keys(specs).length === 0) return null;
  const isChanged = ([name, spec]: [string, ArgSpec]) =>
    Object.hasOwn(texts, name) &&
    (spec.default === undefined || texts[name] !== argText(spec.default, spec.type));
  const field = ([name, spec]: [string, ArgSpec]) => {
    const fallback = spec.default === undefined ? undefined : argText(spec.default, spec.type);
    const value = Object.hasOwn(texts, name) ? texts[name] : "";
    // An arg that was passed as empty text runs as that, not as its default.
    const placeholder = Object.hasOwn(texts, name) ? undefined : fallback;
    const onInput = ({ currentTarget }: { currentTarget: { value: string } }) => {
      const { [name]: _old, ...others } = texts;
      onChange(currentTarget.value === "" ? others : { ...others, [name]: currentTarget.value });
    };
    return (
      <Field
        key={name}
        label={spec.required && fallback === undefined ? t("{0} (required)", name) : name}
        hint={spec.description}
        problem={value ? problems.find(({ field }) => field === `arg:${name}`)?.message : undefined}
      >
        {(control) =>
          spec.type === "boolean" ? (
            <select {...control} value={value} onInput={onInput}>
              <option value="">{fallback === undefined ? t("Not set") : t("Default ({0})", fallback)}</option>
              <option>true</option>
              <option>false</option>
            </select>
          ) : spec.type === "number" ? (
            <input
              {...control}
              inputMode="decimal"
              value={value}
              placeholder={placeholder}
              onInput={onInput}
            />
          ) : (
            <textarea
              {...control}
              rows={1}
              spellcheck={false}
              value={value}
              placeholder={placeholder}
              onInput={onInput}
            />
          )
        }
      </Field>
    );
  };
  const isFolded = ([, spec]: [string, ArgSpec]) =>
    spec.advanced && !(spec.required && spec.default === undefined);
  const folded = Object.entries(specs).filter(isFolded);
  return (
    <Section title={t("Arguments")}>
      {Object.entries(specs)
        .filter((arg) => !isFolded(arg))
        .map(field)}
      {folded.length > 0 && <Advanced isSet={folded.some(isChanged)}>{folded.map(field)}</Advanced>}
    </Section>
  );
}

/** It opens by itself when a value is set, since the user approves that too. */
function Advanced({ isSet, children }: { isSet: boolean; children: ComponentChildren }) {
  const [isOpen, setOpen] = useState(isSet);
  useEffect(() => void (isSet && setOpen(true)), [isSet]);
  return (
    <details class="advanced" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{t("Advanced")}</summary>
      {children}
    </details>
  );
}
