import { t } from "@vscode/l10n";
import {
  type ModelCatalog,
  ModelFault,
  type ModelInfo,
  type ModelPort,
  type Price,
} from "../../protocol/model";
import { KEY_VARIABLES } from "../../protocol/providers";
import { checkConnection, type Connection, connectionsFromEnv, withoutKeys } from "./connection";

/** The models behind these connections. The provider library loads when one is first listed or opened. */
export class ProviderModels implements ModelCatalog {
  /** A model keeps what it has learnt about its server from one run to the next. */
  readonly #opened = new Map<string, ModelPort>();
  readonly #listed = new Map<string, ModelInfo>();
  readonly #keys: string[];

  /** Only `listable` connections are asked for their models. `otherKeys` are concealed too. */
  constructor(
    private readonly connections: Connection[],
    private readonly listable = connections,
    otherKeys: string[] = [],
  ) {
    this.#keys = [...new Set([...connections.map(({ key }) => key), ...otherKeys])].filter(Boolean);
  }

  readonly conceal = (text: string): string => withoutKeys(text, this.#keys);

  /** One server that is down does not hide the others' models. If all fail, the first cause is given. */
  async list(): Promise<ModelInfo[]> {
    if (this.listable.length === 0) return [];
    const { listModels } = await import("./listing");
    const lists = await Promise.allSettled(this.listable.map((each) => listModels(each, this.conceal)));
    const models = lists.flatMap((list) => (list.status === "fulfilled" ? list.value : []));
    const failed = lists.find((list) => list.status === "rejected");
    if (models.length === 0 && failed) throw failed.reason;
    for (const model of models) this.#listed.set(model.id, model);
    return models;
  }

  async describe(id: string): Promise<ModelInfo> {
    const { name, provider, maxInputTokens, price } = await this.open(id);
    return { id, name, provider, maxInputTokens, price };
  }

  async priceOf(id: string): Promise<Price | undefined> {
    const connection = this.#connectionFor(id);
    if (!connection || !URL.canParse(connection.baseUrl)) return undefined;
    const { describeModel, infoOf } = await import("./knownModels");
    return infoOf(id, await describeModel(connection, ownIdOf(id, connection))).price;
  }

  has(id: string): boolean {
    return this.#connectionFor(id) !== undefined;
  }

  async open(id: string): Promise<ModelPort> {
    const connection = this.#connectionFor(id);
    if (!connection) {
      const names = this.connections.map(({ name }) => name).join(", ");
      throw new ModelFault(
        "missingModel",
        t("No provider has the model {0}. An id starts with one of: {1}.", id, names),
      );
    }
    checkConnection(connection);
    const [{ ProviderModel }, { describeModel }] = await Promise.all([
      import("./model"),
      import("./knownModels"),
    ]);
    const ownId = ownIdOf(id, connection);
    const described = await describeModel(connection, ownId, this.#listed.get(id)?.maxInputTokens);
    const model = this.#opened.get(id) ?? new ProviderModel(id, described, connection, this.conceal);
    this.#opened.set(id, model);
    return model;
  }

  #connectionFor(id: string): Connection | undefined {
    // A bare id is OpenAI's, in a terminal.
    const takesBareIds = ({ name, variables }: Connection) => name === "openai" && variables;
    return this.connections.find(
      (each) => each.name === "" || (id.includes("/") ? id.startsWith(`${each.name}/`) : takesBareIds(each)),
    );
  }
}

function ownIdOf(id: string, { name }: Connection): string {
  const prefix = name && `${name}/`;
  return id.startsWith(prefix) ? id.slice(prefix.length) : id;
}

export function keysIn(env: NodeJS.ProcessEnv): string[] {
  return KEY_VARIABLES.flatMap((name) => env[name]?.trim() ?? []);
}

/** The terminal's models. A provider is listed once its key or its address is set. */
export function modelsFromEnv(env: NodeJS.ProcessEnv): ProviderModels {
  const connections = connectionsFromEnv(env);
  const isSet = ({ key, variables }: Connection) => key || env[variables!.url]?.trim();
  return new ProviderModels(connections, connections.filter(isSet), keysIn(env));
}
