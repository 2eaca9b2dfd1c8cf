import { t } from "@vscode/l10n";
import ts from "typescript";
import type { SourceRange, TextEdit } from "../../../extension/protocol/script";
import { ARGS_FILE, SCRIPT_FILE } from "../program";
import type { OpenScript, Position } from "./workspace";

export interface Location {
  /** The facade's or the standard library's file name; absent for the script itself. */
  library?: string;
  range: SourceRange;
}

const RENAMING: ts.UserPreferences = { providePrefixAndSuffixTextForRename: true };

export function definitions(script: OpenScript, position: Position): Location[] {
  const found = script.service.getDefinitionAtPosition(SCRIPT_FILE, script.offsetOf(position)) ?? [];
  return found.map(({ fileName, textSpan, name }) => {
    if (fileName === SCRIPT_FILE) return { range: script.rangeOf(textSpan) };
    if (fileName === ARGS_FILE) return { range: declarationOfArg(script, name) };
    const file = script.service.getProgram()!.getSourceFile(fileName)!;
    const { line, character } = file.getLineAndCharacterOfPosition(textSpan.start);
    const start = { line: line + 1, column: character + 1 };
    return {
      library: fileName,
      range: { ...start, endLine: start.line, endColumn: start.column + textSpan.length },
    };
  });
}

/** An arg's key in the header, or the header's start if the key is written in some unusual way. */
function declarationOfArg({ text }: OpenScript, symbolName: string): SourceRange {
  const { start, yamlStart, yaml = "" } = text.header!;
  const name = symbolName.replace(/^"|"$/g, "");
  const key = [...yaml.matchAll(/[\p{L}\p{N}_$-]+(?=["']?:)/gu)].find(
    ({ 0: written, index }) => written === name && index > yaml.search(/^\s*args:/m),
  );
  return key
    ? text.range(yamlStart + key.index, yamlStart + key.index + name.length)
    : text.range(start, start);
}

export function references(script: OpenScript, position: Position) {
  const offset = script.offsetOf(position);
  const declared = script.service.getDefinitionAtPosition(SCRIPT_FILE, offset) ?? [];
  return (script.service.getReferencesAtPosition(SCRIPT_FILE, offset) ?? [])
    .filter(({ fileName }) => fileName === SCRIPT_FILE)
    .map(({ textSpan, isWriteAccess }) => ({
      range: script.rangeOf(textSpan),
      writes: isWriteAccess,
      declares: declared.some((it) => it.fileName === SCRIPT_FILE && it.textSpan.start === textSpan.start),
    }));
}

/** The name that a rename would change, or why there is none. */
export function renameTarget(script: OpenScript, position: Position): SourceRange | string {
  const info = script.service.getRenameInfo(SCRIPT_FILE, script.offsetOf(position), RENAMING);
  if (!info.canRename) return info.localizedErrorMessage;
  const files = renameLocations(script, position).map(({ fileName }) => fileName);
  if (files.includes(ARGS_FILE)) return t("The header declares this argument. Change its name there.");
  const isShared = files.some((fileName) => fileName !== SCRIPT_FILE);
  return isShared
    ? t("This name belongs to the workflow API or the standard library.")
    : script.rangeOf(info.triggerSpan);
}

export function renameEdits(script: OpenScript, position: Position, newName: string): TextEdit[] {
  return renameLocations(script, position).map(({ textSpan, prefixText = "", suffixText = "" }) => ({
    range: script.rangeOf(textSpan),
    text: prefixText + newName + suffixText,
  }));
}

function renameLocations({ service, offsetOf }: OpenScript, position: Position) {
  return service.findRenameLocations(SCRIPT_FILE, offsetOf(position), false, false, RENAMING) ?? [];
}
