import { isSecretFile } from "../../workspace/secrets/secretDiffs";
import { clip } from "../../models/tokens";
import { WorkflowError } from "../../protocol/errors";
import { evaluateSnippet, type Trial } from "../../runs/snippet";
import type { World } from "../../workspace/world";
import { RESULT_BYTES } from "../tools/runText";

const LOG_BYTES = 1500;

/** Nobody approves a rehearsal from chat or a snippet that only reads, so it gets no more than a subagent does unasked. */
export function keepingSecrets(world: World): Trial["world"] {
  async function notSecret<Item>(items: Item[], pathOf: (item: Item) => string): Promise<Item[]> {
    const secret = new Set<string>();
    for (const path of new Set(items.map(pathOf))) if (await isSecretFile(world, path)) secret.add(path);
    return items.filter((item) => !secret.has(pathOf(item)));
  }

  return {
    async perform(call, signal) {
      const path = call.op === "read" ? call.args[0] : call.op === "git-diff" ? call.args[1] : undefined;
      if (typeof path === "string" && (await isSecretFile(world, path))) {
        throw new WorkflowError(
          "DriverError",
          `${path} may hold secrets, so a script that the user has not approved cannot read it.`,
        );
      }
      const { value, saw } = await world.perform(call, signal);
      if (call.op === "grep")
        return { value: await notSecret(value as { path: string }[], (hit) => hit.path), saw };
      if (call.op !== "git-diff") return { value, saw };
      const patches = (value as string).split(/^(?=diff --git )/m);
      const shown = await notSecret(patches, (patch) => / "?b\/(.*?)"?$/m.exec(patch)?.[1] ?? ".");
      // A diff also has what a file no longer holds.
      return { value: (await world.secretFilter())(shown.join("")), saw };
    },
  };
}

/** Evaluates a model's snippet, and words the outcome for it. */
export async function trySnippet(trial: Omit<Trial, "onLog" | "world"> & { world: World }): Promise<string> {
  const logs: string[] = [];
  const world = keepingSecrets(trial.world);
  const result = await evaluateSnippet({ ...trial, world, onLog: (message) => logs.push(message) });
  const withoutSecrets = await trial.world.secretFilter();
  const outcome = result.ok
    ? `Returned: ${JSON.stringify(result.value) ?? "nothing"}`
    : `Failed${result.error.line ? ` at line ${result.error.line}` : ""}: ${result.error.message}`;
  const logged = logs.length > 0 ? `\nLogs:\n${clip(withoutSecrets(logs.join("\n")), LOG_BYTES)}` : "";
  return clip(withoutSecrets(outcome), RESULT_BYTES - LOG_BYTES - 100) + logged;
}
