import * as vscode from "vscode";
import { type ModelCatalog, ModelFault, type ModelInfo, type ModelPort } from "../../protocol/model";
import { cancellable } from "../adapters/cancellation";
import { sendRequest } from "./send";

export const NO_MODEL = vscode.l10n.t(
  "No language model is available. Sign in to GitHub Copilot or add another chat model provider. A rehearsal needs no model.",
);

const idOf = (model: vscode.LanguageModelChat) => `${model.vendor}/${model.id}`;

function infoOf(model: vscode.LanguageModelChat): ModelInfo {
  return { id: idOf(model), name: model.name, provider: model.vendor, maxInputTokens: model.maxInputTokens };
}

/** The models of `vscode.lm`, as `vendor/id`. */
export class EditorModels implements ModelCatalog {
  /** Spares each request a round trip to every provider. */
  #known?: Map<string, vscode.LanguageModelChat>;
  readonly #reportsUsage = new Set<string>();
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  /** Some editors never fire the first of these, so it also looks when the user is back from signing in. */
  readonly #watchers = [
    vscode.lm.onDidChangeChatModels,
    vscode.window.onDidChangeWindowState,
    vscode.extensions.onDidChange,
  ].map((event) => event(() => this.#known && this.#refresh().catch(() => (this.#known = undefined))));

  async list(): Promise<ModelInfo[]> {
    const models = [...(await this.#refresh()).values()];
    // `auto` may change model between rounds, so it should not be the first on offer.
    return models.sort((a, b) => Number(a.id === "auto") - Number(b.id === "auto")).map(infoOf);
  }

  async open(id: string): Promise<ModelPort> {
    return {
      ...infoOf(await this.#select(id)),
      send: (request, signal, onActivity) =>
        cancellable(signal, async (token) => {
          const reply = await sendRequest(await this.#select(id), request, token, onActivity);
          if (reply.usage) this.#reportsUsage.add(id);
          // Copilot's only sign of hitting the output limit is that the usual usage part is missing.
          else if (this.#reportsUsage.has(id)) reply.truncated = true;
          return reply;
        }),
    };
  }

  dispose(): void {
    vscode.Disposable.from(this.#changed, ...this.#watchers).dispose();
  }

  async #refresh(): Promise<Map<string, vscode.LanguageModelChat>> {
    const known = new Map((await vscode.lm.selectChatModels()).map((model) => [idOf(model), model]));
    const before = this.#known ?? known;
    this.#known = known;
    if (before.size !== known.size || [...known.keys()].some((id) => !before.has(id))) this.#changed.fire();
    return known;
  }

  async #select(id: string): Promise<vscode.LanguageModelChat> {
    const known = this.#known?.has(id) ? this.#known : await this.#refresh();
    const model = known.get(id);
    if (model) return model;
    throw new ModelFault(
      "missingModel",
      known.size === 0
        ? NO_MODEL
        : vscode.l10n.t("The model {0} is not available. Choose another model.", id),
    );
  }
}
