// The one filter that every request to a model passes.
import type { Json } from "../base/json";
import type { ModelCatalog, ModelMessage, ModelRequest, ToolSpec } from "../protocol/model";
import type { World } from "../workspace/world";

type Filter = (text: string) => string;
type Secrets = Pick<World, "secretFilter">;

/** A system message is made anew for each round, and runs have few different ones. */
const SYSTEM_TEXTS_KEPT = 256;

/** Blots out of a text the providers' own keys, and every secret that the workspace knows. */
export async function textFilter(world: Secrets, models: Pick<ModelCatalog, "conceal">): Promise<Filter> {
  const filter = await world.secretFilter();
  return (text) => filter(models.conceal?.(text) ?? text);
}

/** The same models, but no request leaves with a secret in it. */
export function withSecretsFiltered(models: ModelCatalog, world: Secrets): ModelCatalog {
  const filterRequest = requestFilter();
  return overlay(models, {
    async open(id) {
      const model = await models.open(id);
      return overlay(model, {
        send: async (request, ...rest) =>
          model.send(filterRequest(request, await textFilter(world, models)), ...rest),
      });
    },
  });
}

function overlay<Base extends object>(base: Base, members: Partial<Base>): Base {
  return Object.assign(Object.create(base) as Base, members);
}

/**
 * Each message is filtered once. That keeps a long conversation cheap, and its start the same from round to
 * round, as a provider's cache needs. A reply's tool calls and reasoning are the model's own, and may be signed.
 */
function requestFilter(): (request: ModelRequest, filter: Filter) => ModelRequest {
  const sent = new WeakMap<object, object>();
  const systemTexts = new Map<string, string>();

  function once<Part extends object>(part: Part, filtered: () => Part): Part {
    if (!sent.has(part)) sent.set(part, filtered());
    return sent.get(part) as Part;
  }

  function filterMessage(message: ModelMessage, filter: Filter): ModelMessage {
    if ("cleared" in message && message.cleared) return message;
    if (message.role !== "system") return once(message, () => ({ ...message, text: filter(message.text) }));
    const text = systemTexts.get(message.text) ?? filter(message.text);
    systemTexts.delete(message.text);
    systemTexts.set(message.text, text);
    if (systemTexts.size > SYSTEM_TEXTS_KEPT) systemTexts.delete(systemTexts.keys().next().value!);
    return { ...message, text };
  }

  const filterTool = (tool: ToolSpec, filter: Filter) =>
    once(tool, () => {
      const inStrings = (_key: string, value: Json) => (typeof value === "string" ? filter(value) : value);
      const json = JSON.stringify(tool);
      return filter(json) === json ? tool : (JSON.parse(json, inStrings) as ToolSpec);
    });

  return (request, filter) => ({
    ...request,
    messages: request.messages.map((message) => filterMessage(message, filter)),
    tools: request.tools.map((tool) => filterTool(tool, filter)),
  });
}
