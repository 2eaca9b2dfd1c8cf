// The test's side of the scripted provider.
//
// A responder gets `{ model, messages, tools, toolRequired, prompt, results }`, where `prompt` is the
// latest user text and `results` are the texts of the tool results since then. It returns, or resolves to,
// a string or `{ text?, calls?: [{ name, input }], usage?: false | object, error?: a key of provider/errors.js }`.
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";

export const call = (name, input) => ({ calls: [{ name, input }] });
export const submit = (result) => call("submit_result", { result });

/** A promise to hold a reply on, with `open(value)` to let it go. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}

export class ScriptedModel {
  requests = [];
  /** Each provider rule that a request broke, and each throw of the responder. Should stay empty. */
  violations = [];
  #responder = () => "ok";

  /** Replaces the responder and forgets earlier requests. */
  respond(responder) {
    this.#responder = responder;
    this.requests = [];
  }

  answer = async (request) => {
    const latest = request.messages.findLastIndex(({ role, texts }) => role === "user" && texts.length > 0);
    request.prompt = request.messages[latest]?.texts.join("\n") ?? "";
    request.results = request.messages
      .slice(latest + 1)
      .flatMap(({ results }) => results.map(({ text }) => text));
    this.requests.push(request);
    this.violations.push(...request.violations);
    try {
      const reply = await this.#responder(request);
      return typeof reply === "string" ? { text: reply } : (reply ?? {});
    } catch (error) {
      this.violations.push(`the responder threw: ${error.stack}`);
      return { error: "badRequest" };
    }
  };

  /** Serves a provider in another process. */
  async listen() {
    const server = http.createServer(async (request, response) =>
      response.end(JSON.stringify(await this.answer(await json(request)))),
    );
    // Or else an idle connection can be closed just as the provider sends down it.
    server.keepAliveTimeout = 0;
    await once(server.listen(0, "127.0.0.1"), "listening");
    return {
      url: `http://127.0.0.1:${server.address().port}`,
      close: () => server.close().closeAllConnections(),
    };
  }
}
