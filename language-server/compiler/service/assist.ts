import ts from "typescript";
import type { Diagnostic, Fix, SourceRange } from "../../../extension/protocol/script";
import { HOST } from "../facade/members";
import { SCRIPT_FILE } from "../program";
import { TAGS } from "../schemas/docComment";
import { headerCompletions } from "./headerCompletion";
import type { OpenScript, Position } from "./workspace";

export interface Completion {
  name: string;
  /** One of TypeScript's element kinds, such as `method`. */
  kind: string;
  sortText: string;
  insertText?: string;
  detail?: string;
  replaces?: SourceRange;
}

export interface Explanation {
  signature: string;
  documentation: string;
}

const PREFERENCES: ts.UserPreferences = { includeCompletionsWithInsertText: true, quotePreference: "double" };
const UNUSABLE = ["import", "export", "declare", "namespace", "module", "globalThis", "eval", HOST];
// The others add imports, declarations or compiler settings, which a workflow cannot have.
const USABLE_FIXES =
  /^(spelling|addMissingAwait|fixAwaitInSyncFunction|fixConvertConstToLet|fixMissingProperties|inferFromUsage|fixMissingCallParentheses|fixMissingFunctionDeclaration)$/;

/** `startsStatement` says whether a whole pattern would fit here. */
export function completions(
  script: OpenScript,
  position: Position,
): { items: Completion[]; startsStatement: boolean } {
  const { text, service } = script;
  const offset = script.offsetOf(position);
  const inHeader = headerCompletions(text, offset);
  if (inHeader) return { items: inHeader, startsStatement: false };
  const before = text.wrapped.slice(script.offsetOf({ ...position, column: 1 }), offset);
  const found = service.getCompletionsAtPosition(SCRIPT_FILE, offset, PREFERENCES);
  const inComment = service.getSpanOfEnclosingComment(SCRIPT_FILE, offset, true);
  if (inComment && /@\w*$/.test(before)) {
    return { items: TAGS.map((name) => ({ name, kind: "keyword", sortText: name })), startsStatement: false };
  }
  const items = (found?.entries ?? [])
    .filter(
      ({ name, kind }) =>
        found?.isMemberCompletion || kind === ts.ScriptElementKind.string || !UNUSABLE.includes(name),
    )
    .map(({ name, kind, sortText, insertText, replacementSpan }) => ({
      name,
      kind,
      sortText,
      insertText,
      replaces: replacementSpan && script.rangeOf(replacementSpan),
    }));
  return { items, startsStatement: !!found?.isGlobalCompletion && /^\s*[\w-]*$/.test(before) };
}

export function explainCompletion(
  script: OpenScript,
  position: Position,
  name: string,
): Explanation | undefined {
  const offset = script.offsetOf(position);
  const details = script.service.getCompletionEntryDetails(
    SCRIPT_FILE,
    offset,
    name,
    {},
    undefined,
    PREFERENCES,
    undefined,
  );
  return details && explanation(details);
}

export function explainAt(
  script: OpenScript,
  position: Position,
): (Explanation & { range: SourceRange }) | undefined {
  const info = script.service.getQuickInfoAtPosition(SCRIPT_FILE, script.offsetOf(position));
  return info && { ...explanation(info), range: script.rangeOf(info.textSpan) };
}

function explanation({
  displayParts,
  documentation,
  tags = [],
}: Pick<ts.QuickInfo, "displayParts" | "documentation" | "tags">): Explanation {
  const tagLines = tags.map(({ name, text }) => `*@${name}* ${ts.displayPartsToString(text)}`);
  return {
    signature: ts.displayPartsToString(displayParts),
    documentation: [ts.displayPartsToString(documentation), ...tagLines].filter(Boolean).join("\n\n"),
  };
}

export function signaturesAt(script: OpenScript, position: Position) {
  const help = script.service.getSignatureHelpItems(SCRIPT_FILE, script.offsetOf(position), undefined);
  const print = ts.displayPartsToString;
  const signatures = help?.items.map((item) => {
    const parameters = item.parameters.map(({ displayParts }) => ({ label: print(displayParts) }));
    const list = parameters.map(({ label }) => label).join(print(item.separatorDisplayParts));
    const label = print(item.prefixDisplayParts) + list + print(item.suffixDisplayParts);
    return { label, parameters, documentation: print(item.documentation) };
  });
  return (
    help && {
      signatures: signatures!,
      activeSignature: help.selectedItemIndex,
      activeParameter: help.argumentIndex,
    }
  );
}

/** TypeScript's own fixes for one of its errors. */
export function typeFixes(script: OpenScript, { code, line, column, endLine, endColumn }: Diagnostic): Fix[] {
  const { text, service } = script;
  const [start, end] = [text.offset(line, column), text.offset(endLine, endColumn)];
  const isOwn = ({ fileName, textChanges }: ts.FileTextChanges) =>
    fileName === SCRIPT_FILE &&
    textChanges.every(({ span }) => span.start >= text.start && span.start <= text.end);
  return service
    .getCodeFixesAtPosition(
      SCRIPT_FILE,
      start,
      end,
      [code],
      ts.getDefaultFormatCodeSettings("\n"),
      PREFERENCES,
    )
    .filter(({ fixName, changes }) => USABLE_FIXES.test(fixName) && changes.every(isOwn))
    .map(({ description, changes }) => ({
      title: description,
      edits: changes.flatMap(({ textChanges }) =>
        textChanges.map(({ span, newText }) => ({ range: script.rangeOf(span), text: newText })),
      ),
    }));
}
