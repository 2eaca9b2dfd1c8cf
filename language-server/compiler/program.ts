import ts from "typescript";
import {
  CLAUDE_FACADE,
  SHARED_FACADE,
  WORKFLOW_FACADE,
  WORKTREE_FACADE,
} from "../../extension/protocol/facade.generated";
import type { Dialect, SourceRange } from "../../extension/protocol/script";
import { BINARY_LIB, BINARY_NAMES, CORE_LIB } from "./lib.generated";
import { ScriptText } from "./text";

export const LIB_FILE = "/lib.es2022.d.ts";
export const FACADE_FILE = "/facade.d.ts";
export const CLAUDE_FACADE_FILE = "/claude.d.ts";
export const ARGS_FILE = "/args.d.ts";
export const SCRIPT_FILE = "/script.ts";

export const COMPILER_OPTIONS: ts.CompilerOptions = {
  // Without noUncheckedIndexedAccess: authors, and models above all, write `items[0].name` unguarded.
  strict: true,
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  // The library comes as one root file, so that no checker has to merge its interfaces across files.
  noLib: true,
  noResolve: true,
  types: [],
  skipLibCheck: true,
  removeComments: true,
  sourceMap: true,
  newLine: ts.NewLineKind.LineFeed,
};

export const JAVASCRIPT_OPTIONS = { ...COMPILER_OPTIONS, strict: false, alwaysStrict: true, checkJs: true };

// Schemas read JSDoc from the text, so the parser can skip it.
const PARSING = { languageVersion: ts.ScriptTarget.ES2022, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };

export interface TypedScript {
  text: ScriptText;
  program: ts.Program;
  file: ts.SourceFile;
  /** The author's statements, as the body of an async function. */
  body: ts.Block;
  checker: ts.TypeChecker;
  rangeOf(this: void, node: ts.Node): SourceRange;
}

export function facadeText(dialect: Dialect): string {
  return dialect === "snippet" ? SHARED_FACADE : `${WORKFLOW_FACADE}\n${WORKTREE_FACADE}\n${SHARED_FACADE}`;
}

const declarationFiles = new Map<string, ts.SourceFile>();

function declarations(fileName: string, key: string, text: string): ts.SourceFile {
  const file = declarationFiles.get(key) ?? ts.createSourceFile(fileName, text, PARSING);
  declarationFiles.set(key, file);
  return file;
}

/** Typed arrays and buffers are half the library, and a script can reach them only by name. */
function libraryFor({ source }: ScriptText): ts.SourceFile {
  return BINARY_NAMES.test(source) || source.includes("globalThis")
    ? declarations(LIB_FILE, "whole", `${CORE_LIB}\n${BINARY_LIB}`)
    : declarations(LIB_FILE, "core", CORE_LIB);
}

export function parseScript(text: { wrapped: string; isClaude?: boolean }): ts.SourceFile {
  const kind = text.isClaude ? ts.ScriptKind.JS : ts.ScriptKind.TS;
  return ts.createSourceFile(SCRIPT_FILE, text.wrapped, PARSING, false, kind);
}

/** The wrapper's body. A stray `}` in the script ends it early. */
export function bodyOf(file: ts.SourceFile): ts.Block {
  return file.statements.find(ts.isFunctionDeclaration)!.body!;
}

/** Where a `}` of the script's own closes the wrapper, if one does. */
export function strayBrace(text: ScriptText, file: ts.SourceFile): number | undefined {
  const last = bodyOf(file).end - 1;
  return last < text.end && text.wrapped[last] === "}" ? last : undefined;
}

export function typeScript(source: string, dialect: Dialect = "workflow"): TypedScript {
  const text = new ScriptText(source);
  return typeParsed(text, parseScript(text), dialect);
}

// While no checker is alive, a full collection can drop the shapes of its objects, and with them the machine
// code that V8 has optimised for them. Holding on to the latest one keeps the next check warm.
const latest: { checker?: ts.TypeChecker } = {};

/** `argTypes` is from `argDeclarations`. Without it, every arg is `unknown`. */
export function typeParsed(
  text: ScriptText,
  file: ts.SourceFile,
  dialect: Dialect,
  argTypes = "",
): TypedScript {
  const files = new Map([
    [LIB_FILE, libraryFor(text)],
    text.isClaude
      ? [CLAUDE_FACADE_FILE, declarations(CLAUDE_FACADE_FILE, "claude", CLAUDE_FACADE)]
      : [FACADE_FILE, declarations(FACADE_FILE, dialect, facadeText(dialect))],
    [SCRIPT_FILE, file],
  ]);
  if (argTypes) files.set(ARGS_FILE, ts.createSourceFile(ARGS_FILE, argTypes, PARSING));
  const program = ts.createProgram([...files.keys()], text.isClaude ? JAVASCRIPT_OPTIONS : COMPILER_OPTIONS, {
    getSourceFile: (name) => files.get(name),
    fileExists: (name) => files.has(name),
    readFile: (name) => files.get(name)?.text,
    writeFile: () => {},
    getDefaultLibFileName: () => LIB_FILE,
    getCurrentDirectory: () => "/",
    getCanonicalFileName: (name) => name,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
  });
  const rangeOf = (node: ts.Node) => text.range(node.getStart(file), node.end);
  latest.checker = program.getTypeChecker();
  return { text, program, file, body: bodyOf(file), checker: latest.checker, rangeOf };
}
