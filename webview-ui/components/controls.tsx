import type { ComponentChildren } from "preact";

export function classes(...names: (string | false | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}

export function Icon({ name, tone }: { name: string; tone?: string }) {
  return <span class={classes("codicon", `codicon-${name}`, tone && `tone-${tone}`)} aria-hidden="true" />;
}

interface ButtonProps {
  onClick: () => void;
  icon?: string;
  look?: "primary" | "secondary" | "link";
  title?: string;
  disabled?: boolean;
  children: ComponentChildren;
}

export function Button({ icon, look = "secondary", children, ...rest }: ButtonProps) {
  return (
    <button type="button" class={look === "link" ? "link" : `button ${look}`} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface IconButtonProps {
  icon: string;
  label: string;
  onClick: () => void;
}

export function IconButton({ icon, label, onClick }: IconButtonProps) {
  return (
    <button type="button" class="icon-button" title={label} aria-label={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

interface NoticeProps {
  kind: "info" | "warning" | "error";
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Notice({ kind, actions, children }: NoticeProps) {
  return (
    <div class={`notice ${kind}`} role={kind === "error" ? "alert" : "status"}>
      <Icon name={kind} tone={kind} />
      <div class="notice-text">{children}</div>
      {actions && <div class="actions">{actions}</div>}
    </div>
  );
}

interface SectionProps {
  title: string;
  /** Beside the title. */
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, actions, children }: SectionProps) {
  return (
    <section class="section">
      {actions ? (
        <div class="row">
          <h2 class="grow">{title}</h2>
          {actions}
        </div>
      ) : (
        <h2>{title}</h2>
      )}
      {children}
    </section>
  );
}

export function Tag({
  tone,
  title,
  children,
}: {
  tone?: string;
  title?: string;
  children: ComponentChildren;
}) {
  return (
    <span class={classes("tag", tone)} title={title}>
      {children}
    </span>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}
