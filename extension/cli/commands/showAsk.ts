import { askRecord, transcriptParts } from "../../app/askRecord";
import type { Runs } from "../../runs/api";
import { reuseWords } from "../../wording/reuse";
import { formatUsage } from "../../wording/words";
import { indented, paint, plainLine, print, printJson } from "../terminal";

export async function showAsk(runs: Runs, runId: string, given: string, json?: boolean): Promise<void> {
  const { step, title, transcript } = await askRecord(runs, runId, given);
  const { nodeId, status, phase, model, usage, outcome, reused } = step;
  if (json) {
    const result = outcome?.ok ? { value: outcome.value } : { error: outcome?.error };
    return printJson({ id: nodeId, name: title, status, phase, model, usage, reused, ...result, transcript });
  }
  const facts = [nodeId, model, reuseWords(step), usage.requests > 0 && formatUsage(usage)].filter(Boolean);
  const parts = transcriptParts(transcript);
  if (parts.length === 0 && step.input.kind === "ask") parts.push(["Task", step.input.instructions]);
  if (outcome?.ok === false) parts.push(["Error", `${outcome.error.code}: ${outcome.error.message}`]);
  else if (typeof outcome?.value === "string") {
    // A text answer is the subagent's last words, which need not be printed twice.
    if (parts.at(-1)?.[1] === outcome.value.trim()) parts.pop();
    parts.push(["Answer", outcome.value]);
  } else if (outcome) parts.push(["Answer", JSON.stringify(outcome.value ?? null, undefined, 2)]);
  print(
    `${paint("bold", plainLine(title))}: ${status} ${paint("dim", plainLine(`(${facts.join(", ")})`, 300))}`,
  );
  for (const [heading, text] of parts)
    print(`\n${paint("cyan", plainLine(heading, 200))}\n${indented(text)}`);
}
