// Code that is valid, but that its author almost surely did not mean. Each of these would cost a run.
import ts from "typescript";
import type { ScriptHeader } from "../../../extension/protocol/script";
import type { RuleContext } from "../rules/context";
import { walk } from "../syntax";
import { checkArgReads } from "./argReads";
import { checkCommandLines } from "./commandLines";
import { checkObjectsAsText } from "./objectsAsText";
import { checkPlaceholders } from "./placeholders";
import { checkUncalled } from "./uncalled";

export function warnOfMistakes(context: RuleContext, header: ScriptHeader | undefined): void {
  const names: ts.Identifier[] = [];
  const quoted: ts.StringLiteral[] = [];
  walk(context.body, (node) => {
    if (ts.isIdentifier(node)) names.push(node);
    else if (ts.isStringLiteral(node)) quoted.push(node);
    else checkObjectsAsText(context, node);
  });
  checkArgReads(context, header, names);
  checkPlaceholders(context, quoted);
  checkCommandLines(context);
  checkUncalled(context, names);
}
