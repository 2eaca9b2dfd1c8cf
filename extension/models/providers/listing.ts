import { t } from "@vscode/l10n";
import { isJsonObject, type JsonObject } from "../../base/json";
import { type ModelInfo, ModelFault } from "../../protocol/model";
import { amountIn } from "../chatUsage";
import { checkConnection, type Connection } from "./connection";
import { addressOf, describeModel, infoOf, modelsKnownAt } from "./knownModels";
import { explained } from "./refusals";
import { getJson } from "./transport";

/** A provider's models are known without asking. Any other server is asked for its own. */
export async function listModels(
  connection: Connection,
  conceal: (text: string) => string,
): Promise<ModelInfo[]> {
  checkConnection(connection);
  const prefix = connection.name && `${connection.name}/`;
  const known = await modelsKnownAt(connection);
  if (known.length > 0) {
    const baseUrl = addressOf(connection);
    const sized = (contextWindow: number) => connection.contextTokens ?? contextWindow;
    return known.map((model) =>
      infoOf(prefix + model.id, { ...model, baseUrl, contextWindow: sized(model.contextWindow) }),
    );
  }
  const entries = await askServer(connection).catch((fault: ModelFault) => {
    throw explained(fault, connection, conceal);
  });
  return Promise.all(
    entries.flatMap(({ id, context_length, max_model_len, context_window }) => {
      if (typeof id !== "string") return [];
      const context = amountIn(context_length ?? max_model_len ?? context_window) || undefined;
      return describeModel(connection, id, context).then((model) => infoOf(prefix + id, model));
    }),
  );
}

async function askServer(connection: Connection): Promise<JsonObject[]> {
  const listed = await getJson(connection, `${addressOf(connection)}/models`);
  // Ollama gives null when it has no models.
  const entries = isJsonObject(listed) && "data" in listed ? (listed.data ?? []) : listed;
  if (Array.isArray(entries)) return entries.filter(isJsonObject);
  throw new ModelFault("missingModel", t("{0} sent no list of models.", new URL(connection.baseUrl).origin));
}
