import type * as vscode from "vscode";
import { amountIn } from "../../models/chatUsage";
import type { ModelInfo, ModelPort, Price } from "../../protocol/model";
import { cancellable } from "../adapters/cancellation";
import { LanguageModelDataPart, lm } from "./editorApi";
import { sendRequest, USD_PER_CREDIT } from "./send";

export const idOf = (model: vscode.LanguageModelChat) => `${model.vendor}/${model.id}`;

/** Newer editors give a model's price in credits for a million tokens. */
function priceOf(model: object): Price | undefined {
  const [input, output, cached] = ["inputCost", "outputCost", "cacheCost"].map((key) =>
    amountIn(Reflect.get(model, key)),
  );
  if (input === undefined || output === undefined) return undefined;
  return {
    input: input * USD_PER_CREDIT,
    output: output * USD_PER_CREDIT,
    cached: (cached ?? input) * USD_PER_CREDIT,
  };
}

function infoOf(model: vscode.LanguageModelChat): ModelInfo {
  const { name, vendor: provider, maxInputTokens } = model;
  const { capabilities } = model as { capabilities?: { supportsImageToText?: boolean } };
  const seesImages = (LanguageModelDataPart && capabilities?.supportsImageToText) || undefined;
  return { id: idOf(model), name, provider, maxInputTokens, price: priceOf(model), seesImages };
}

/** The models of `vscode.lm`, as `vendor/id`. There are none in an editor that lacks it. */
export class ChatModels {
  /** Spares each request a round trip to every provider. */
  #known?: Map<string, vscode.LanguageModelChat>;
  readonly #reportsUsage = new Set<string>();

  constructor(
    private readonly onChange: () => void,
    private readonly missing: (id: string) => Promise<Error>,
  ) {}

  async list(): Promise<ModelInfo[]> {
    return [...(await this.#refresh()).values()].map(infoOf);
  }

  /** Does nothing until the models have been asked for once. */
  lookAgain(): void {
    if (this.#known) this.#refresh().catch(() => (this.#known = undefined));
  }

  async open(id: string): Promise<ModelPort> {
    const info = infoOf(await this.#select(id));
    return {
      ...info,
      send: (request, signal, onActivity) =>
        cancellable(signal, async (token) => {
          const reply = await sendRequest(await this.#select(id), info, request, token, onActivity);
          if (reply.usage) this.#reportsUsage.add(id);
          // Copilot's only sign of hitting the output limit is that the usual usage part is missing.
          else if (this.#reportsUsage.has(id)) reply.truncated = true;
          return reply;
        }),
    };
  }

  async #refresh(): Promise<Map<string, vscode.LanguageModelChat>> {
    const known = new Map((await lm?.selectChatModels?.())?.map((model) => [idOf(model), model]));
    const before = this.#known ?? known;
    this.#known = known;
    if (before.size !== known.size || [...known.keys()].some((id) => !before.has(id))) this.onChange();
    return known;
  }

  async #select(id: string): Promise<vscode.LanguageModelChat> {
    const model = this.#known?.get(id) ?? (await this.#refresh()).get(id);
    if (model) return model;
    throw await this.missing(id);
  }
}
