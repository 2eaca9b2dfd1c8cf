import ts from "typescript";
import { CLAUDE_FACADE } from "../../../extension/protocol/facade.generated";
import type { SourceRange } from "../../../extension/protocol/script";
import { argDeclarations } from "../argTypes";
import { Findings } from "../findings";
import { readHeader } from "../header";
import { DOCUMENTED_LIB } from "../lib.generated";
import {
  ARGS_FILE,
  CLAUDE_FACADE_FILE,
  COMPILER_OPTIONS,
  FACADE_FILE,
  facadeText,
  LIB_FILE,
  SCRIPT_FILE,
} from "../program";
import { ScriptText } from "../text";

/** The script without its wrapper, for layout alone: the formatter would indent the wrapper's body. */
export const UNWRAPPED_FILE = "/unwrapped.ts";

export interface Position {
  line: number;
  column: number;
}

/** One script, as TypeScript's language service sees it. Valid until the next `openScript`. */
export interface OpenScript {
  text: ScriptText;
  service: ts.LanguageService;
  offsetOf(this: void, position: Position): number;
  rangeOf(this: void, span: ts.TextSpan): SourceRange;
}

const texts = new Map([
  [LIB_FILE, DOCUMENTED_LIB],
  [FACADE_FILE, facadeText("workflow")],
  [CLAUDE_FACADE_FILE, CLAUDE_FACADE],
]);
let version = 0;
let isClaude = false;
let shared: ts.LanguageService | undefined;

/** The text of the facade or the standard library. */
export function libraryText(fileName: string): string | undefined {
  return [LIB_FILE, FACADE_FILE, CLAUDE_FACADE_FILE].includes(fileName) ? texts.get(fileName) : undefined;
}

// Scripts cannot refer to each other, so all documents take turns in one service, and memory stays flat.
export function openScript(source: string): OpenScript {
  const text = new ScriptText(source);
  if (texts.get(SCRIPT_FILE) !== text.wrapped) {
    version++;
    isClaude = text.isClaude;
    texts.set(SCRIPT_FILE, text.wrapped);
    texts.set(ARGS_FILE, argDeclarations(readHeader(text, new Findings(text))));
    // Only in a module does a top-level `await` parse as one.
    texts.set(
      UNWRAPPED_FILE,
      `${isClaude ? text.source : text.wrapped.slice(text.start, text.end)}\nexport {};`,
    );
  }
  shared ??= ts.createLanguageService({
    getCompilationSettings: () => COMPILER_OPTIONS,
    getScriptFileNames: () => [
      LIB_FILE,
      ...(isClaude ? [CLAUDE_FACADE_FILE] : [FACADE_FILE, ARGS_FILE]),
      SCRIPT_FILE,
    ],
    getScriptVersion: (name) => String(libraryText(name) ? 0 : version),
    getScriptSnapshot: (name) => ts.ScriptSnapshot.fromString(texts.get(name) ?? ""),
    getCurrentDirectory: () => "/",
    getDefaultLibFileName: () => LIB_FILE,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
    fileExists: (name) => texts.has(name),
    readFile: (name) => texts.get(name),
  });
  return {
    text,
    service: shared,
    offsetOf: ({ line, column }) => text.offset(line, column),
    rangeOf: ({ start, length }) => text.range(start, start + length),
  };
}
