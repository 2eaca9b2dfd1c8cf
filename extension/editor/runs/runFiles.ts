import fs from "node:fs/promises";
import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { revealed } from "../ui/plainText";
import type { RunDirectory } from "./runDirectory";

const SCHEME = "dwf-run";

export type RunContent =
  | { kind: "blob"; hash: string }
  | { kind: "checkpoint"; version: string }
  | { kind: "artifact"; file: string }
  | { kind: "question" | "permission"; id: string }
  /** Filling a hole changes the script, and the hash keeps the editor from showing the old one. */
  | { kind: "script"; hash?: string }
  | { kind: "nothing" };

export const isRunFile = ({ scheme }: vscode.Uri) => scheme === SCHEME;

/** `name` is what the tab shows, and gives the language. */
export function runFileUri(runId: string, name: string, content: RunContent): vscode.Uri {
  const query = Buffer.from(JSON.stringify({ runId, ...content })).toString("base64url");
  return vscode.Uri.from({ scheme: SCHEME, path: path.posix.join("/", name), query });
}

/**
 * An artifact is named by its path alone, since the editor's picture, audio and video viewers drop the query.
 * `file` is its stored copy.
 */
export function artifactUri(runId: string, file: string, name: string): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${runId}/${file}/${name}` });
}

export function artifactAt(uri: vscode.Uri): (RunContent & { runId: string }) | undefined {
  const [, runId, file] = /^\/(dwfrun-[\w-]+)\/(artifacts\/[^/\\]+)\/[^/]+$/.exec(uri.path) ?? [];
  return runId && file ? { kind: "artifact", runId, file } : undefined;
}

function contentAt(uri: vscode.Uri): RunContent & { runId: string } {
  const artifact = artifactAt(uri);
  if (artifact) return artifact;
  if (!uri.query) throw vscode.FileSystemError.FileNotFound(uri);
  return JSON.parse(Buffer.from(uri.query, "base64url").toString()) as RunContent & { runId: string };
}

async function read(directory: RunDirectory, uri: vscode.Uri): Promise<Uint8Array> {
  const content = contentAt(uri);
  const { runId } = content;
  const { runs } = directory.get(runId) ?? (await directory.find(runId));
  switch (content.kind) {
    case "blob":
      return runs.blobsOf(runId).get(content.hash);
    case "checkpoint":
      return (
        (await runs.contentAt(content.version)) ??
        Buffer.from(t("It was too large for a checkpoint to store."))
      );
    case "artifact":
      return fs.readFile(path.join(runs.folderOf(runId), content.file));
    case "nothing":
      return new Uint8Array();
    case "script":
      return Buffer.from((await runs.load(runId)).state.origin?.script.source ?? "");
    case "permission": {
      const request = (await runs.load(runId)).events.findLast(
        (event) => event.type === "permission-requested" && event.requestId === content.id,
      );
      if (request?.type !== "permission-requested") throw vscode.FileSystemError.FileNotFound(uri);
      return Buffer.from(revealed(request.subject));
    }
    case "question": {
      const asked = (await runs.load(runId)).events.findLast(
        (event) => event.type === "escalation-raised" && event.questionId === content.id,
      );
      if (asked?.type !== "escalation-raised") throw vscode.FileSystemError.FileNotFound(uri);
      const suggestions = asked.suggestions?.map((text) => `- ${text}`).join("\n");
      return Buffer.from([asked.question, asked.context, suggestions].filter(Boolean).join("\n\n"));
    }
  }
}

/** Shows what a run stored, read-only, so that the record cannot be edited by accident. */
export function registerRunFiles(directory: RunDirectory): vscode.Disposable {
  const refuse = () => {
    throw vscode.FileSystemError.NoPermissions(t("A run's records are read-only."));
  };
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: () => new vscode.Disposable(() => {}),
    watch: () => new vscode.Disposable(() => {}),
    stat: async (uri) => ({
      type: vscode.FileType.File,
      ctime: 0,
      mtime: 0,
      size: (await read(directory, uri)).length,
    }),
    readFile: (uri) => read(directory, uri),
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(SCHEME, provider, {
    isReadonly: true,
    isCaseSensitive: true,
  });
}
