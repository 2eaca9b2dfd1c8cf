import * as vscode from "vscode";
import { stateOf } from "../../app/folders";
import { Declined } from "../../app/person";
import { callTool } from "../../app/tools/registry";
import type { ToolHost } from "../../app/tools/tool";
import { abortable } from "../../base/signals";
import { signalOf } from "../adapters/cancellation";
import { personAtWork } from "../adapters/person";
import { scriptFiles } from "../adapters/scriptFiles";
import { amendmentOf } from "../commands/amend";
import { confirmScript } from "../commands/scripts";
import type { ConfirmRequest, Panels } from "../panels";
import type { EditorServices } from "../services";
import { currentFolder } from "../workspaceGuards";

function toolHost(services: EditorServices, panels: Panels, signal: AbortSignal): ToolHost {
  const person = personAtWork(signal);
  return {
    files: scriptFiles,
    projects: async () => (await services.projects()).map((project) => ({ ...project, person })),
    projectOf: async (file) => ({
      ...(await services.projectOf(await currentFolder(file ? vscode.Uri.file(file) : undefined))),
      person,
    }),
    async offerRun({ workspace }, { file, amends, ...terms }) {
      const run = amends ? await services.findRun(amends) : undefined;
      const uri = file ? vscode.Uri.file(file) : undefined;
      const request: ConfirmRequest = run
        ? await amendmentOf(run, await stateOf(run), { ...terms, uri })
        : { ...terms, uri: uri!, folder: await currentFolder(vscode.Uri.file(workspace)) };
      const closed = () =>
        new Promise<string | undefined>((onClosed, reject) => {
          confirmScript(services, panels, { ...request, onClosed, keepsFocus: true }).catch(reject);
        });
      const runId = await abortable(signal, closed);
      if (!runId) throw new Declined();
      return runId;
    },
  };
}

export async function invokeTool(
  services: EditorServices,
  panels: Panels,
  name: string,
  input: unknown,
  token: vscode.CancellationToken,
) {
  const signal = signalOf(token);
  const text = await callTool(toolHost(services, panels, signal), name, input, signal);
  return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
}
