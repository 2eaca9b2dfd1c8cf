import { messageOf } from "../../base/errors";
import { modelsFromEnv } from "../../models/providers/catalog";
import { Refusal } from "../../protocol/errors";
import { PROVIDERS } from "../../protocol/providers";
import { priceWords } from "../../wording/models";
import { formatCount } from "../../wording/words";
import { EXIT, labelled, plain, print, printJson, table } from "../terminal";

export async function models({ json }: { json?: boolean }): Promise<number> {
  const listed = await modelsFromEnv(process.env)
    .list()
    .catch((error: unknown) => Promise.reject(new Refusal(messageOf(error).split("\n")[0])));
  if (json)
    printJson(
      listed.map(({ id, name, maxInputTokens, price }) => ({
        id,
        name,
        contextTokens: maxInputTokens,
        price,
      })),
    );
  else if (listed.length > 0) {
    const rows = listed.map((model) => [
      plain(model.id),
      formatCount(model.maxInputTokens),
      priceWords(model),
    ]);
    print(table(["MODEL", "CONTEXT", "PRICE"], rows));
  } else {
    print("No model is set up. Set one of these variables:");
    const variables = PROVIDERS.map(({ name, keyVariables, urlVariables }): [string, string[]] => [
      name,
      [keyVariables[0] ?? urlVariables.at(-1)!],
    ]);
    print(labelled([...variables, ["Another server", ["OPENAI_BASE_URL"]]]));
  }
  return EXIT.ok;
}
