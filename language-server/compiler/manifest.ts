import type { Site, SiteId, SubmitProfile } from "../../extension/protocol/script";
import { isOnWorktree, worldOpOf } from "./facade/members";
import type { TypedScript } from "./program";
import { artifactKindOf } from "./rules/artifacts";
import { isSurelyReadOnly, personaKey } from "./rules/personas";
import { holeBody, type SiteCall, type SiteTable } from "./sites";
import { literalText, writtenText } from "./syntax";

const PICKS: Record<string, "model" | "stop"> = { askModel: "model", stopRun: "stop" };

/** A site as plain data. Half-typed calls have one too, so that the editor can keep labelling them. */
export function describeSite(
  script: TypedScript,
  site: SiteCall,
  submitOf: (actor: SiteId) => SubmitProfile,
): Site {
  const { id, kind, call, member } = site;
  const { line, column, endLine, endColumn } = script.rangeOf(site.name);
  const place = { id, line, column, endLine, endColumn };
  const first = literalText(call.arguments[0]);
  switch (kind) {
    case "actor":
      return Object.assign(place, {
        kind,
        ...(first && { name: first }),
        persona: personaKey(script.checker, call.arguments[1]),
        ...(isSurelyReadOnly(call.arguments[1]) && { readOnly: true as const }),
        submit: submitOf(id),
      });
    case "ask":
      return Object.assign(place, {
        kind,
        instructions: call.arguments[0] ? writtenText(call.arguments[0]) : "",
      });
    case "world-read":
      return {
        ...place,
        kind,
        op: worldOpOf(member)!,
        ...(worldOpOf(member) === "run" && { command: first }),
        ...(isOnWorktree(member) && { inWorktree: true }),
      };
    case "hole":
      return { ...place, kind, name: first?.trim() ?? "", open: !holeBody(call) };
    case "report": {
      const artifactId = literalText(call.arguments[1]);
      return { ...place, kind, ...(artifactId !== undefined && { artifactId }) };
    }
    case "artifact":
      return { ...place, kind, artifactId: first ?? "", artifactKind: artifactKindOf(site) };
    case "question":
      return { ...place, kind, ...(PICKS[member] && { pick: PICKS[member] }) };
    case "worktree":
    case "sleep":
    case "join":
      return { ...place, kind };
  }
}

/** A hole is a phase too. */
export function phaseNames({ calls }: SiteTable): string[] {
  const names = calls
    .filter(({ member }) => member === "phase" || member === "hole")
    .map(({ call }) => literalText(call.arguments[0])?.trim() ?? "");
  return [...new Set(names.filter(Boolean))];
}
