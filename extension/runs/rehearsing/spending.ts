// What a pass's asks would cost. The sizes that a rehearsal cannot see are assumed; docs/rehearsal.md gives them.
import fs from "node:fs";
import { BYTES_PER_TOKEN } from "../../models/tokens";
import { schemaOf } from "../../protocol/events";
import { type ForecastPass, HEAVY_ROUNDS, type Spending } from "../../protocol/forecast";
import type { World } from "../../workspace/world";
import type { Pass } from "./pass";

const TOKENS = {
  /** Our standing instructions and the tools' descriptions. */
  opening: 1200,
  answer: 400,
  toolCall: 150,
  toolResult: 2000,
  /** A longer conversation is summarised. */
  conversation: 120_000,
  file: 15_000,
};
const MAX_MENTIONED_FILES = 8;

const tokensOf = (text = "") => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
const nothing = (): Spending => ({ requests: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0 });

export function spendingOf(pass: Pass, world: World): ForecastPass["spending"] {
  const sizes = new Map<string, number>();
  const tokensOfFile = (path: string) =>
    sizes.get(path) ?? sizes.set(path, fileTokens(world, path)).get(path)!;
  const [light, heavy] = [spend(pass, 0, tokensOfFile), spend(pass, HEAVY_ROUNDS, tokensOfFile)];
  return Object.fromEntries([...light].map(([model, spent]) => [model, [spent, heavy.get(model)!]]));
}

/** Each request sends the conversation so far, of which the provider has cached all but what is new. */
function spend({ state, standIns }: Pass, rounds: number, tokensOfFile: (path: string) => number) {
  const byModel = new Map<string, Spending>();
  const conversations = new Map<string, number>();
  for (const { nodeId, input, mentions = [] } of standIns.given) {
    if (input.kind !== "ask") continue;
    const { model = "", system, maxRounds = rounds } = state.subagents[input.actorId]!.persona;
    const spent = byModel.get(model) ?? nothing();
    byModel.set(model, spent);
    const mentioned = mentions.map(tokensOfFile).filter(Boolean);
    const attached =
      input.files?.map(tokensOfFile) ?? (mentioned.length <= MAX_MENTIONED_FILES ? mentioned : []);
    let cached = conversations.get(input.actorId) ?? 0;
    let added =
      (cached === 0 ? TOKENS.opening + tokensOf(system) : 0) +
      tokensOf(input.instructions) +
      tokensOf(JSON.stringify(schemaOf(state.origin!.script, nodeId, input))) +
      attached.reduce((sum, tokens) => sum + tokens, 0);
    for (let left = Math.max(0, Math.min(rounds, maxRounds)); left >= 0; left--) {
      const output = left > 0 ? TOKENS.toolCall : TOKENS.answer;
      spent.requests++;
      spent.inputTokens += added;
      spent.cachedTokens += cached;
      spent.outputTokens += output;
      cached = Math.min(cached + added + output, TOKENS.conversation);
      added = TOKENS.toolResult;
    }
    conversations.set(input.actorId, cached);
  }
  return byModel;
}

function fileTokens(world: World, path: string): number {
  // Finding a network path would call on that host.
  if (/^[\\/]{2}/.test(path)) return 0;
  try {
    const file = world.locate(path);
    const bytes = file.inside && world.isFile(file) ? fs.statSync(file.realPath).size : 0;
    return Math.min(TOKENS.file, Math.ceil(bytes / BYTES_PER_TOKEN));
  } catch {
    return 0;
  }
}
