/* global RESULTS_FILE */
import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { propose, start as startProposal } from "../../../extension/app/proposals.ts";
import { ScriptedModel } from "../scriptedModel.mjs";
import { writeFiles } from "../workspace.mjs";

export const cases = [];
export const test = (name, body) => cases.push({ name, body });
export const model = new ScriptedModel();
export const extension = vscode.extensions.getExtension("dynamic-workflows.dynamic-workflows");
export const folder = vscode.workspace.workspaceFolders[0];

export async function activate() {
  await extension.activate();
  (await vscode.extensions.getExtension("dwf-test.scripted-models").activate()).connect(model.answer);
}

export function leaveResults(results) {
  fs.writeFileSync(`${RESULTS_FILE}.part`, JSON.stringify(results));
  fs.renameSync(`${RESULTS_FILE}.part`, RESULTS_FILE);
}

export const read = (name) => fs.readFileSync(path.join(folder.uri.fsPath, name), "utf8");

export async function open(name, text) {
  writeFiles(folder.uri.fsPath, { [name]: text });
  return vscode.window.showTextDocument(vscode.Uri.joinPath(folder.uri, name), { preview: false });
}

/** Starts a script the way an approval does. */
export async function start(source, settings = {}) {
  const services = extension.exports;
  const { check, runnable } = await services.compile({ source, lower: true });
  if (!runnable) throw new Error(JSON.stringify(check.diagnostics));
  const request = {
    name: "case",
    script: runnable,
    fresh: true,
    settings: { model: "scripted/large", ...settings },
  };
  return startProposal((await propose(await services.projectOf(folder), request)).id);
}

export const runsHere = async () => (await extension.exports.projectOf(folder)).runs;

export const finish = async (source, settings) => (await start(source, settings)).settled;

/** Answers with each reply in turn, and then keeps to the last. */
export function replies(...script) {
  model.respond(() => script[Math.min(model.requests.length, script.length) - 1]);
}
