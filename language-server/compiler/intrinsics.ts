import type ts from "typescript";
import type { SiteId } from "../../extension/protocol/script";
import type { TypedScript } from "./program";
import type { SiteCall, SiteTable } from "./sites";

/**
 * A name that stands for more than one site. The analysis models it in `values/intrinsics.ts`, and lowering
 * turns it into the host's member of that name.
 */
export type Intrinsic =
  /** Hires a subagent and asks it once. */
  | { name: "agent"; actor: SiteCall; ask: SiteCall }
  | { name: "parallel" | "pipeline"; join: SiteCall }
  /** `callee` is absent if it could not be compiled. */
  | { name: "workflow"; id: SiteId; callee?: TypedScript & { name: string; table: SiteTable } }
  | { name: "phase" | "log" | "console" | "args" | "budget" };

/** The host's member is first called with these, if there are any. */
export function siteIdsOf(intrinsic: Intrinsic): SiteId[] {
  if (intrinsic.name === "agent") return [intrinsic.actor.id, intrinsic.ask.id];
  return intrinsic.name === "workflow" ? [intrinsic.id] : [];
}

/** A node as if it were the facade's call with these arguments, for the code that reads a site's text. */
export function asCall(
  node: ts.Node,
  written: (ts.Expression | undefined)[],
  resultType?: ts.Node,
): ts.CallExpression {
  return Object.create(node, {
    arguments: { value: written.filter(Boolean) },
    typeArguments: { value: resultType && [resultType] },
  }) as ts.CallExpression;
}
