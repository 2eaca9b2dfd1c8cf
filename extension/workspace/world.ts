import fs from "node:fs";
import type { Json } from "../base/json";
import type { FileChange, Observation, OpenBuffers, WorldCall } from "../protocol/world";
import { aliasFinder } from "./files/survey";
import { isRunLater } from "./files/runLater";
import { secretFilter } from "./secrets/filter";
import { withoutSecretFiles } from "./secrets/secretDiffs";
import { Checkpoints, type CheckpointsPlace } from "./checkpoints/checkpoints";
import { checkpointObstacle } from "./checkpoints/obstacle";
import { runShellLine, type CommandResult, type ShellOptions } from "./commands/commands";
import { editFile, restoreFile, writeFile, type ChangeRecorder, type Written } from "./files/edits";
import { currentContent, currentHash, readBytes, readText } from "./files/reading";
import { basisFinder } from "./git/basis";
import { locate, type Location } from "./files/locate";
import { deleteFile, moveFile, type RemovalRecorder } from "./files/moving";
import { removeQuietly } from "./files/replaceFile";
import { temporaryFor } from "./files/temporaries";
import { perform } from "./perform";
import { openWorkspace } from "./workspace";

export interface WorldOptions {
  root: string;
  ripgrepPath: string;
  buffers?: OpenBuffers;
  env?: Record<string, string | undefined>;
  /** Without it, no checkpoint is taken. */
  checkpoints?: CheckpointsPlace;
}

/**
 * Files, git and commands. Every failure is a `WorkflowError` whose message says what to do next;
 * `observationsOf(error)` gives what a failed read or edit saw.
 */
export interface World {
  /** The workspace's real path. */
  readonly root: string;
  /** It is a worktree, which keeps its own record of what commands change. */
  readonly isPrivate?: true;
  readonly checkpoints: Checkpoints;
  checkpointObstacle(): ReturnType<typeof checkpointObstacle>;
  /** Carries out a script's call, which may be malformed. `run` observes nothing: take checkpoints around it. */
  perform(call: WorldCall, signal: AbortSignal): Promise<{ value: Json; saw: Observation[] }>;
  /** Where a path leads, whether or not a file is there. The methods that take a `Location` check no permission. */
  locate(path: string): Location;
  isFile(file: Location): boolean;
  /** The file's other names, through the workspace's symbolic links. */
  aliasesOf(file: Location): Promise<string[]>;
  /** Whether git, CI, an editor, another agent or an installed package would run what is written there. */
  isRunLater(file: Location): Promise<boolean>;
  /** Gives the function that blots every secret out of a text. Ask again for each request: secrets change. */
  secretFilter(): Promise<(text: string) => string>;
  /** Whether this content is what the script last read from the file, in this session. */
  scriptHasRead(file: Location, hash: string): boolean;
  /** The unsaved text if there is any, else the file's. No BOM; line ends as they are. */
  readText(file: Location): Promise<{ text: string; hash: string; saw: Observation[] }>;
  /** The bytes that the file holds, or would if it were saved now. Null if there is no file. */
  contentOf(file: Location): Promise<Uint8Array | null>;
  /** The hash that reading this path would observe now: null if no file is there. */
  hashOf(path: string): Promise<string | null>;
  /** What a git read depends on beside the files: HEAD, the index and the ref that it names. */
  basisOf(call: WorldCall): Promise<string | undefined>;
  /** The source of a file artifact, which must be in the workspace. */
  readBytes(path: string, maxBytes: number): Promise<Uint8Array>;
  /** Replaces the one occurrence of `oldText`, whatever its line ends. */
  editFile(file: Location, oldText: string, newText: string, recorder: ChangeRecorder): Promise<Written>;
  /** Creates the file and its folders, or replaces its text. */
  writeFile(file: Location, content: string, recorder: ChangeRecorder): Promise<Written>;
  deleteFile(file: Location, recorder: RemovalRecorder): Promise<Written>;
  /** Keeps the bytes and the mode, and replaces nothing. The `change` is the removal of `file`. */
  moveFile(file: Location, target: Location, recorder: RemovalRecorder): Promise<Written>;
  /** Puts back exact bytes (null: no file), and says false if the content's hash is no longer `expected`. */
  restoreFile(
    file: Location,
    expected: string | null,
    bytes: Uint8Array | null,
    mode?: (old: number) => number,
  ): Promise<boolean>;
  /** Removes the temporary file that a kill in the middle of this write may have left. */
  tidyAfter(change: FileChange): void;
  /** Runs a line in the system's shell. A timeout resolves, with the output so far; a stop rejects. */
  runShell(line: string, signal: AbortSignal, options?: ShellOptions): Promise<CommandResult>;
}

export function createWorld({ checkpoints, ...options }: WorldOptions): World {
  const workspace = openWorkspace(options);
  const world: World = {
    root: workspace.root,
    checkpoints: new Checkpoints(workspace.root, checkpoints),
    checkpointObstacle: () => checkpointObstacle(workspace),
    perform: (call, signal) => perform(workspace, call, signal, (diff) => withoutSecretFiles(diff, world)),
    locate: (path) => locate(workspace, path),
    isFile: ({ realPath }) => fs.existsSync(realPath) && fs.statSync(realPath).isFile(),
    aliasesOf: async (file) => (await aliasFinder(workspace))(file.path),
    isRunLater: async (file) => isRunLater(workspace, file, (await aliasFinder(workspace))(file.path)),
    secretFilter: () => secretFilter(workspace),
    scriptHasRead: (file, hash) => workspace.scriptReads.get(file.path) === hash,
    readText: (file) => readText(workspace, file),
    contentOf: async (file) => (await currentContent(workspace, file)).bytes,
    hashOf: async (path) => currentHash(workspace, locate(workspace, path)),
    basisOf: basisFinder(workspace),
    readBytes: (path, maxBytes) => readBytes(workspace, path, maxBytes),
    editFile: (file, oldText, newText, recorder) => editFile(workspace, file, oldText, newText, recorder),
    writeFile: (file, content, recorder) => writeFile(workspace, file, content, recorder),
    deleteFile: (...args) => deleteFile(workspace, ...args),
    moveFile: (...args) => moveFile(workspace, ...args),
    restoreFile: (...args) => restoreFile(workspace, ...args),
    tidyAfter: ({ path, after }) =>
      removeQuietly(temporaryFor(locate(workspace, path).realPath, after ?? "")),
    runShell: (line, signal, shellOptions) =>
      runShellLine(workspace, line, signal, shellOptions).finally(() => workspace.findings.clear()),
  };
  return world;
}
