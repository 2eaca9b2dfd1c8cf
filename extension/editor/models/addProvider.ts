// The commands that add and remove a model provider.
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { messageOf } from "../../base/errors";
import { ProviderModels } from "../../models/providers/catalog";
import {
  addressProblem,
  type Connection,
  keyProblem,
  lacksKey,
  providerAt,
} from "../../models/providers/connection";
import { tryModel } from "../../models/providers/tryModel";
import { Refusal } from "../../protocol/errors";
import { ModelFault, type ModelInfo } from "../../protocol/model";
import { type Provider, PROVIDERS } from "../../protocol/providers";
import { confirm, notify } from "../ui/notify";
import type { AddedProviders } from "./addedProviders";
import { pickModelFrom, setDefaultModel } from "./picking";

export async function addProvider(added: AddedProviders): Promise<void> {
  const picked = await pickProvider(added.names);
  if (!picked) return;
  const { provider } = picked;
  let connection: Connection | undefined;
  while ((connection = await askConnection(provider, connection))) {
    try {
      const testedModel = await chooseAndTest(connection);
      if (!testedModel) return;
      await added.add({ ...connection, testedModel });
      return notify(
        "Information",
        t("{0} answered. Its provider's models are now in every model picker.", testedModel),
        {
          [t("Make It the Default")]: () => setDefaultModel(testedModel),
        },
      );
    } catch (error) {
      // The lines after the first are advice for a run.
      const [cause = ""] = messageOf(error).split("\n");
      if (!(await confirm(t("The test failed, so the provider was not added."), cause, t("Try Again"))))
        return;
    }
  }
}

function pickProvider(addedNames: string[]) {
  const items = [
    ...PROVIDERS.map((provider) => ({
      label: provider.name,
      description: addedNames.includes(provider.id) ? t("added") : new URL(provider.baseUrl).host,
      provider,
    })),
    {
      label: t("Another server"),
      description: t("vLLM, LM Studio, llama.cpp, Azure or a gateway"),
      provider: undefined,
    },
  ];
  return vscode.window.showQuickPick(items, { title: t("Add Model Provider"), matchOnDescription: true });
}

/** `earlier` is what was typed before a test that failed. */
async function askConnection(
  provider: Provider | undefined,
  earlier?: Connection,
): Promise<Connection | undefined> {
  // People switch to a browser to fetch their key.
  const box = {
    title: t("Add Model Provider: {0}", provider?.name ?? t("Another server")),
    ignoreFocusOut: true,
  };
  const address = await vscode.window.showInputBox({
    ...box,
    prompt: provider
      ? t("The server's address. Change it only for a gateway or another machine.")
      : t("The address of a chat-completions server. It usually ends in /v1."),
    placeHolder: "http://localhost:8080/v1",
    value: earlier?.baseUrl ?? provider?.baseUrl,
    validateInput: (text) => addressProblem(text.trim()),
  });
  if (address === undefined) return undefined;
  const baseUrl = address.trim();
  const { host } = new URL(baseUrl);
  const providerId = (provider ?? providerAt(baseUrl))?.id;
  const connection = { name: providerId ?? host.replace(/[^\w.]+/g, "-"), providerId, baseUrl, key: "" };
  if (provider?.keyVariables.length === 0) return connection;
  const key = await vscode.window.showInputBox({
    ...box,
    password: true,
    prompt: t("It is kept in the editor's secret storage, and sent only to {0}.", host),
    placeHolder: lacksKey(connection) ? t("API key") : t("API key, if the server needs one"),
    value: earlier?.baseUrl === baseUrl ? earlier.key : undefined,
    validateInput: (text) =>
      lacksKey({ ...connection, key: text.trim() }) ? t("Paste an API key.") : keyProblem(text.trim()),
  });
  return key === undefined ? undefined : { ...connection, key: key.trim() };
}

/** Gives the id of the model that answered, or undefined if the user gave up. */
async function chooseAndTest(connection: Connection): Promise<string | undefined> {
  const models = new ProviderModels([connection]);
  const listed = await models.list().catch((error: unknown) => {
    // Some servers, such as Azure's deployments, have no list.
    if (error instanceof ModelFault && error.kind === "missingModel") return [];
    throw error;
  });
  const id = await chooseModel(connection, listed);
  if (!id) return undefined;
  const progress = {
    location: vscode.ProgressLocation.Notification,
    title: t("Testing the model with one request…"),
    cancellable: true,
  };
  return vscode.window.withProgress(progress, async (_, token) => {
    const cancel = new AbortController();
    token.onCancellationRequested(() => cancel.abort());
    try {
      await tryModel(await models.open(id), cancel.signal);
      return id;
    } catch (error) {
      if (cancel.signal.aborted) return undefined;
      throw error;
    }
  });
}

async function chooseModel({ name }: Connection, listed: ModelInfo[]): Promise<string | undefined> {
  const title = t("Model to test with one request");
  if (listed.length > 0) return pickModelFrom(listed, title);
  const prompt = t("The server lists no models. Type the id of one.");
  const typed = (await vscode.window.showInputBox({ title, prompt, ignoreFocusOut: true }))?.trim();
  return typed && `${name}/${typed}`;
}

export async function removeProvider(added: AddedProviders): Promise<void> {
  if (added.names.length === 0) throw new Refusal(t("No model provider has been added."));
  const name = await vscode.window.showQuickPick(added.names, { title: t("Remove Model Provider") });
  if (name && (await confirm(t("Remove {0}?", name), t("Its key is deleted from this editor."), t("Remove"))))
    await added.remove(name);
}
