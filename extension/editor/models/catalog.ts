import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { withDefaultFirst } from "../../models/defaultModel";
import { keysIn } from "../../models/providers/catalog";
import { withoutKeys } from "../../models/providers/connection";
import { type ModelCatalog, ModelFault, type ModelInfo, type ModelPort } from "../../protocol/model";
import { noModelWords } from "../../protocol/modelIds";
import { command, GuidedRefusal } from "../ui/notify";
import { AddedProviders } from "./addedProviders";
import { ChatModels } from "./chatModels";
import { lm } from "./editorApi";

export const noModelRefusal = () =>
  new GuidedRefusal(noModelWords(), { [t("Add Model Provider")]: command("dwf.addProvider") });

/** The editor's chat models, and after them those of the providers that the user has added. */
export class EditorModels implements ModelCatalog {
  readonly added: AddedProviders;
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #chat = new ChatModels(
    () => this.#changed.fire(),
    (id) => this.#missing(id),
  );
  /** Some editors never fire the first of these, so it also looks when the user is back from signing in. */
  readonly #watchers = [
    lm?.onDidChangeChatModels,
    vscode.window.onDidChangeWindowState,
    vscode.extensions.onDidChange,
  ].flatMap((event) => event?.(() => this.#chat.lookAgain()) ?? []);
  readonly #keysInEnv = keysIn(process.env);

  constructor(context: vscode.ExtensionContext) {
    this.added = new AddedProviders(context, () => this.#changed.fire());
  }

  readonly conceal = (text: string): string => this.added.conceal(withoutKeys(text, this.#keysInEnv));

  async list(): Promise<ModelInfo[]> {
    const [chat, { providers, models }] = await Promise.all([this.#chat.list(), this.added.load()]);
    // A server that is down keeps its tested model on offer, and a run on it says what is wrong.
    const [tested, listed] = await Promise.all([
      Promise.all(providers.map(({ testedModel }) => models.describe(testedModel))),
      models.list().catch(() => []),
    ]);
    const added = new Map([...tested, ...listed].map((model) => [model.id, model]));
    return [...withDefaultFirst(chat.filter(({ id }) => !added.has(id))), ...added.values()];
  }

  /** The editor's own models have no price. */
  async priceOf(id: string) {
    return (await this.added.load()).models.priceOf(id);
  }

  /** Where the editor and an added provider share an id, the provider has it. */
  async open(id: string): Promise<ModelPort> {
    const { models } = await this.added.load();
    if (!models.has(id)) return this.#chat.open(id);
    const all = await Promise.all([this.#chat.list(), models.list().catch(() => [])]);
    const [isChat, isAdded] = all.map((list) => list.some((model) => model.id === id));
    return isChat && !isAdded ? this.#chat.open(id) : models.open(id);
  }

  dispose(): void {
    vscode.Disposable.from(this.#changed, this.added, ...this.#watchers).dispose();
  }

  async #missing(id: string): Promise<ModelFault> {
    const isAlone = (await this.list()).length === 0;
    return new ModelFault(
      "missingModel",
      isAlone ? noModelWords() : t("The model {0} is not available. Choose another model.", id),
    );
  }
}
