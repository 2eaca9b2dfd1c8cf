import { t } from "@vscode/l10n";
import type { StepInput } from "../protocol/events";
import type { PlannedStep } from "../protocol/reuse";
import type { RunState } from "../protocol/state/runState";
import { describeCall } from "../wording/words";

const LABEL_LENGTH = 200;

export function kindOf(input: StepInput): PlannedStep["kind"] {
  if (input.kind === "world") return input.call.op === "run" ? "command" : "read";
  return input.kind === "ask" ? "ask" : input.kind === "artifact" ? "read" : "answer";
}

export function labelOf(input: StepInput, subagents: RunState["subagents"] = {}): string {
  switch (input.kind) {
    case "ask":
      return subagents[input.actorId]?.name ?? (input.instructions.slice(0, LABEL_LENGTH) || t("Subagent"));
    case "world":
      return describeCall(input.call);
    case "question":
      return input.question.slice(0, LABEL_LENGTH);
    case "hole":
      return input.name;
    case "artifact":
      return input.artifactId;
  }
}
