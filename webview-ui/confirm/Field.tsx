import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface ControlProps {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

interface FieldProps {
  label: string;
  hint?: string;
  problem?: string;
  children: (control: ControlProps) => ComponentChildren;
}

export function Field({ label, hint, problem, children }: FieldProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": `${id}-note`, "aria-invalid": problem !== undefined })}
      <div id={`${id}-note`} class="field-note">
        {hint && <div class="muted">{hint}</div>}
        {problem && <div class="problem">{problem}</div>}
      </div>
    </div>
  );
}
