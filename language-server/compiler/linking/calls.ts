// Finds the script behind each call of `workflow()`, and checks it as a part of its caller.
import { t } from "@vscode/l10n";
import ts from "typescript";
import type { LibraryFile, LibraryKey } from "../../../extension/protocol/library";
import type { ScriptHeader, SiteId } from "../../../extension/protocol/script";
import { nameOf } from "../analysis/texts/names";
import { optionOf } from "../analysis/options";
import { Code } from "../codes";
import { Findings } from "../findings";
import { refusalToParse } from "../limits";
import type { RuleContext } from "../rules/context";
import { directCall, holeBody } from "../sites";
import { unwrap } from "../syntax";
import { ScriptText } from "../text";
import type { CalledUnit, Unit, UnitSetting } from "../unit";
import { wholeManifest } from "./whole";

/** Each call gets a copy of its workflow, so a few scripts that each call the next twice would make millions. */
const MAX_CALLS = 100;

export type FrontEnd = (text: ScriptText, findings: Findings, setting: UnitSetting) => Unit;

/** Checks a script, and all the workflows that it calls. Their errors are reported at its own calls. */
export function checkWithCalled(
  frontEnd: FrontEnd,
  text: ScriptText,
  findings: Findings,
  top: UnitSetting,
): Unit {
  let calls = 0;

  /** `callers` leads from the first script to this one. */
  function check(text: ScriptText, findings: Findings, prefix: string, callers: Caller[]): Unit {
    const unit = frontEnd(text, findings, { ...top, prefix });
    const { context } = unit;
    const kinds = new Map(unit.manifest.artifacts.map(({ id, kind }) => [id, kind]));
    const called = [...(context?.table.intrinsics ?? [])].flatMap(([at, intrinsic]) => {
      if (intrinsic.name !== "workflow") return [];
      const found = follow(context!, at as ts.Identifier, intrinsic.id, callers);
      if (typeof found === "string") return (findings.add(Code.badWorkflowCall, at, found), []);
      for (const { id, kind } of wholeManifest(found).artifacts) {
        if ((kinds.get(id) ?? kind) !== kind)
          findings.add(
            Code.badWorkflowCall,
            at,
            t('{0} uses "{1}" as the id of another kind of artifact.', found.name, id),
          );
        kinds.set(id, kind);
      }
      intrinsic.callee = { ...found.context, name: found.name };
      return [found];
    });
    return { ...unit, called };
  }

  /** The called workflow, or what is wrong with the call. */
  function follow(
    caller: RuleContext,
    at: ts.Identifier,
    id: SiteId,
    callers: Caller[],
  ): CalledUnit | string {
    const [target, args] = directCall(at)?.call.arguments ?? [];
    const key = target && keyOf(caller, target);
    if (!key) return computedAdvice();
    if (++calls > MAX_CALLS)
      return t(
        "A script and the workflows that it calls may hold {0} calls of workflow() at most.",
        MAX_CALLS,
      );
    const entry = top.library(key);
    if ("problem" in entry) return entry.problem;
    const [{ name, path, source }] = entry.files as [LibraryFile];
    const refusal = refusalToParse(source);
    if (refusal) return `${path}: ${refusal}`;

    const own = new ScriptText(source);
    const again = callers.findIndex((earlier) => earlier.source === own.source);
    if (again >= 0) {
      const cycle = [name, ...callers.slice(again + 1).map((earlier) => earlier.name), name];
      return t("Workflows cannot call each other in a cycle: {0}.", cycle.join(" → "));
    }
    const found = new Findings(own);
    const unit = check(own, found, `${id}/`, [...callers, { name, source: own.source }]);
    const diagnostics = found.sorted();
    const error = diagnostics.find(({ severity }) => severity === "error");
    if (error) return `${path}:${error.line}: ${error.message}`;
    for (const { code, line, message } of diagnostics)
      if (code === Code.notHonoured) caller.findings.add(code, at, `${path}:${line}: ${message}`);
    const context = unit.context!;
    if (context.table.sites.some(({ kind, call }) => kind === "hole" && !holeBody(call)))
      return t("{0} has an open hole, which only a run of its own can fill.", name);
    return argsProblem(name, unit.manifest.header, args) ?? { ...unit, context, id, name, at };
  }

  return check(text, findings, top.prefix, [{ name: "", source: text.source }]);
}

type Caller = Pick<LibraryFile, "name" | "source">;

const computedAdvice = () =>
  t(
    'Call workflow() directly, with a constant name, as in workflow("review"), because the user approves it with its caller. To choose between workflows, write one call for each.',
  );

function keyOf(script: RuleContext, target: ts.Expression): LibraryKey | undefined {
  const path = optionOf(script, target, "scriptPath")?.node;
  const { text, whole } = nameOf(script, path ?? target);
  return whole ? `${path ? "path" : "saved"}:${text}` : undefined;
}

/** Only what the text shows. The values are checked when the call is made. */
function argsProblem(name: string, header: ScriptHeader | undefined, written: ts.Expression | undefined) {
  const literal = written && unwrap(written);
  if (header?.takesAnyValue || (literal && !ts.isObjectLiteralExpression(literal))) return undefined;
  const keys = (literal?.properties ?? []).map(({ name }) =>
    name && "text" in name ? name.text : undefined,
  );
  const declared = header?.args ?? {};
  const extra = keys.find((key) => key !== undefined && !Object.hasOwn(declared, key));
  if (extra) return t('{0} has no argument "{1}".', name, extra);
  const missing = Object.entries(declared).find(
    ([key, spec]) => spec.required && spec.default === undefined && !keys.includes(key),
  );
  return missing && !keys.includes(undefined)
    ? t('{0} needs the argument "{1}".', name, missing[0])
    : undefined;
}
