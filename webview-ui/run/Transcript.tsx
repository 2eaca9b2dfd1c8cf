import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import type { TranscriptEntry } from "../../extension/protocol/agentEvents";
import type { RunEvent } from "../../extension/protocol/events";
import type { ToolCall } from "../../extension/protocol/model";
import type { Violation } from "../../extension/base/schema";
import { Icon, Section } from "../components/controls";
import { FileLink } from "../components/FileLink";
import { Markdown, Preformatted } from "../components/Markdown";
import { Disclosure, usePage } from "../components/paging";
import { refusedWords } from "../../extension/wording/refusals";
import { oneLine } from "../../extension/wording/text";
import { withElements } from "../words";

type ToolResult = Extract<TranscriptEntry, { kind: "toolResult" }>;

interface Line {
  icon: string;
  tone?: string;
  content: ComponentChildren;
}

export function Violations({ violations }: { violations: Violation[] }) {
  return (
    <ul>
      {violations.slice(0, 20).map(({ path, expected, got }) => (
        <li>{withElements(t("{0}: expected {1}, got {2}"), <code>{path}</code>, expected, got)}</li>
      ))}
    </ul>
  );
}

function toolLine({ name, json }: ToolCall, result?: ToolResult): Line {
  const summary = (
    <>
      <code>{name}</code>
      {result?.failed && ` ${t("failed")}`}
      <span class="aside">{oneLine(json)}</span>
    </>
  );
  const content = (
    <Disclosure summary={summary}>
      <Preformatted text={json} />
      {result && <Preformatted text={result.text} />}
    </Disclosure>
  );
  return { icon: "tools", tone: result?.failed ? "failed" : undefined, content };
}

function fileLine(sentence: string, path: string, text: string): Line {
  const content = (
    <Disclosure summary={<span>{withElements(sentence, <code>{path}</code>)}</span>}>
      <Preformatted text={text} />
    </Disclosure>
  );
  return { icon: "file", content };
}

function otherLine(event: RunEvent): Line | undefined {
  switch (event.type) {
    case "node-repairing":
      return {
        icon: "wrench",
        tone: "warning",
        content: (
          <>
            {t("The result did not fit its type, and was sent back for repair.")}
            <Violations violations={event.violations} />
          </>
        ),
      };
    case "node-waiting":
      return event.waitingFor === "provider"
        ? {
            icon: "clockface",
            tone: "waiting",
            content: event.detail ?? t("Waiting for the model's provider."),
          }
        : undefined;
    case "file-changed":
      return {
        icon: "edit",
        content: withElements(
          t("Changed {0}"),
          event.worktree === undefined ? <FileLink path={event.path} /> : <code>{event.path}</code>,
        ),
      };
    case "escalation-raised":
      return { icon: "question", tone: "waiting", content: <Markdown text={event.question} /> };
    case "escalation-resolved":
      return {
        icon: "account",
        content: withElements(t("Answer: {0}"), <span class="verbatim">{event.answer}</span>),
      };
    case "permission-resolved":
      // A denial has its own event, which says what was refused.
      if (event.decision === "deny") return undefined;
      return {
        icon: "account",
        content: event.decision === "once" ? t("Allowed once") : t("Allowed for this run"),
      };
    case "permission-requested":
      return {
        icon: "shield",
        tone: "waiting",
        content: withElements(t("Asked permission for {0}"), <code>{event.subject}</code>),
      };
    case "permission-refused":
      return { icon: "shield", tone: "warning", content: t("Not allowed to {0}", refusedWords(event)) };
    default:
      return undefined;
  }
}

function linesOf(events: RunEvent[]): Line[] {
  const lines: Line[] = [];
  // Some providers reuse call ids, so a result belongs to the latest call that has its id.
  const calls = new Map<string, { at: number; call: ToolCall }>();
  let unanswered: string | undefined;
  for (const event of events) {
    if (event.type === "escalation-raised" || event.type === "permission-requested") {
      // A resume puts again whatever was open when the run stopped.
      const subject = "question" in event ? event.question : event.subject;
      if (subject === unanswered) continue;
      unanswered = subject;
    } else if (event.type === "escalation-resolved" || event.type === "permission-resolved")
      unanswered = undefined;
    if (event.type !== "node-progress") {
      const line = otherLine(event);
      if (line) lines.push(line);
      continue;
    }
    const { entry } = event;
    if (entry.kind === "reply") {
      if (entry.text.trim()) lines.push({ icon: "hubot", content: <Markdown text={entry.text} /> });
      for (const call of entry.toolCalls) calls.set(call.id, { at: lines.push(toolLine(call)) - 1, call });
    } else if (entry.kind === "toolResult") {
      const made = calls.get(entry.callId);
      if (made) lines[made.at] = toolLine(made.call, entry);
    } else if (entry.kind === "attachment" && entry.text)
      lines.push(
        fileLine(entry.failed ? t("Could not attach {0}") : t("Attached {0}"), entry.path, entry.text),
      );
    else if (entry.kind === "folderInstructions" && entry.text)
      lines.push(fileLine(t("Given the instructions in {0}"), entry.paths.join(", "), entry.text));
    else if (entry.kind === "notice") lines.push({ icon: "info", content: entry.text });
    else if (entry.kind === "compaction") {
      const content = (
        <Disclosure summary={t("The conversation so far was summarised")}>
          <Markdown text={entry.text} />
        </Disclosure>
      );
      lines.push({ icon: "fold", content });
    }
  }
  return lines;
}

export function Transcript({ events }: { events: RunEvent[] }) {
  const { shown, start, pager } = usePage(linesOf(events), 60);
  if (shown.length === 0) return null;
  return (
    <Section title={t("Transcript")}>
      <ol class="transcript">
        {shown.map(({ icon, tone, content }, at) => (
          <li key={start + at}>
            <Icon name={icon} tone={tone} />
            <div class="grow">{content}</div>
          </li>
        ))}
      </ol>
      {pager}
    </Section>
  );
}
