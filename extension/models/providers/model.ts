import { t } from "@vscode/l10n";
import {
  ModelFault,
  type ModelPort,
  type ModelReply,
  type ModelRequest,
  type Price,
} from "../../protocol/model";
import { formatCount } from "../../wording/words";
import type { Connection } from "./connection";
import { Exchange } from "./exchange";
import { infoOf, type LibraryModel } from "./knownModels";
import { type Quirks, quirksIn } from "./quirks";
import { explained, ProviderRefusal } from "./refusals";
import { loadedContext, PromptWatch } from "./shortenedPrompt";

const MAX_ADJUSTMENTS = 6;

/** A model at a provider. It remembers what it learns about the server: its quirks and its real context size. */
export class ProviderModel implements ModelPort {
  readonly name: string;
  readonly provider: string;
  readonly price?: Price;
  readonly seesImages?: boolean;
  maxInputTokens: number;
  #quirks: Quirks = {};
  readonly #prompts = new PromptWatch();

  constructor(
    readonly id: string,
    private readonly model: LibraryModel,
    private readonly connection: Connection,
    private readonly conceal: (text: string) => string,
  ) {
    ({
      name: this.name,
      provider: this.provider,
      price: this.price,
      seesImages: this.seesImages,
      maxInputTokens: this.maxInputTokens,
    } = infoOf(id, model));
  }

  // An arrow, so that a wrapper may spread the port.
  readonly send: ModelPort["send"] = async (request, signal, onActivity) => {
    for (let adjustments = 0; ; adjustments++) {
      const tried = this.#quirks;
      const exchange = new Exchange(this.model, this.connection, tried);
      try {
        const reply = await exchange.run(request, signal, onActivity);
        if (exchange.chat) await this.#refuseIfShortened(request, reply, exchange.chat.isOllama);
        return reply;
      } catch (error) {
        if (!(error instanceof ModelFault) || signal.aborted) throw signal.aborted ? signal.reason : error;
        const mayAdjust = exchange.chat && !error.billed && adjustments < MAX_ADJUSTMENTS;
        const found = mayAdjust && error instanceof ProviderRefusal ? quirksIn(error, this.model) : {};
        const isNew = Object.entries(found).some(([name, value]) => tried[name as keyof Quirks] !== value);
        if (!isNew) throw explained(error, this.connection, this.conceal);
        this.#quirks = { ...this.#quirks, ...found };
      }
    }
  };

  async #refuseIfShortened(
    request: ModelRequest,
    { usage }: ModelReply,
    seemsOllama: boolean,
  ): Promise<void> {
    const isOllama = seemsOllama || this.model.provider === "ollama";
    // The makers' own servers refuse a prompt that is too long.
    if (!usage || !(isOllama || this.model.provider === "server")) return;
    const context = isOllama ? await loadedContext(this.connection, this.model.id) : undefined;
    if (context) this.maxInputTokens = context;
    if (!this.#prompts.wasShortened(request, usage, context)) return;
    const read = formatCount(usage.inputTokens + usage.cachedTokens);
    const message = t(
      "{0} read only {1} tokens of the prompt, and dropped the rest. Give the model a larger context (in Ollama, OLLAMA_CONTEXT_LENGTH).",
      this.provider,
      read,
    );
    throw Object.assign(new ModelFault("contextLimit", message), { billed: true, usage });
  }
}
