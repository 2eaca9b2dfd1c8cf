import * as vscode from "vscode";
import { type ModelCatalog, ModelFault, type ModelInfo, type ModelPort } from "../../protocol/model";
import { cancellable } from "../cancellation";
import { sendRequest } from "./send";

export const NO_MODEL =
  "No language model is available. Sign in to GitHub Copilot or add another chat model provider. A rehearsal needs no model.";

const idOf = (model: vscode.LanguageModelChat) => `${model.vendor}/${model.id}`;

function infoOf(model: vscode.LanguageModelChat): ModelInfo {
  return { id: idOf(model), name: model.name, provider: model.vendor, maxInputTokens: model.maxInputTokens };
}

/** The models of `vscode.lm`, as `vendor/id`. */
export class EditorModels implements ModelCatalog {
  /** Spares each request a round trip to every provider. */
  readonly #known = new Map<string, vscode.LanguageModelChat>();
  readonly #reportsUsage = new Set<string>();
  readonly #watcher = vscode.lm.onDidChangeChatModels(() => this.#known.clear());

  async list(): Promise<ModelInfo[]> {
    const models = await vscode.lm.selectChatModels();
    // `auto` may change model between rounds, so it should not be the first on offer.
    return models.toSorted((a, b) => Number(a.id === "auto") - Number(b.id === "auto")).map(infoOf);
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
    this.#watcher.dispose();
  }

  async #select(id: string): Promise<vscode.LanguageModelChat> {
    if (!this.#known.has(id)) {
      for (const model of await vscode.lm.selectChatModels()) this.#known.set(idOf(model), model);
    }
    const model = this.#known.get(id);
    if (model) return model;
    const message =
      this.#known.size === 0 ? NO_MODEL : `The model ${id} is not available. Choose another model.`;
    throw new ModelFault("missingModel", message);
  }
}
