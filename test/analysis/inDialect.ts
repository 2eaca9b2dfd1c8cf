// The generated scripts in Claude Code's dialect, run on the sandbox's own `agent`, `parallel` and `pipeline`.
import ts from "typescript";
import { expect } from "vitest";
import { createHost, type EngineLink } from "../../extension/runtime/sandbox/realm/host";
import { compile } from "../../language-server/compiler";
import type { Step } from "./markedRun";
import { generateScript } from "./scriptGenerator";

const META = `export const meta = { name: "generated", description: "A generated script" };\n`;

/** Our facade in the dialect's words, so that the generator's own templates serve too. */
const PRELUDE = `
const askUser = (text) => agent("?" + text), files = { read: askUser }, future = async (body) => body();
const world = { run: async (_, list) => ({ stdout: await askUser(list) }) };
const texts = (list) => list.map((item) => item ?? "");
`;

const PART = `${META}const first = await agent("?" + args.text);
if (args.text.length % 2) return args.text;
return first + (await agent("?" + args.other));`;

const TEMPLATES = {
  P: [
    'agent("?" + $S)',
    'agent("?" + $S, { label: "same", phase: "Own" })',
    'Promise.resolve("?" + $S).then(agent)',
    'workflow("part", { text: "" + $S, other: $S })',
    "parallel([‹() => $P›, ‹() => $P›]).then((both) => both[1] ?? '')",
    "pipeline($L, $G, ‹(%S, %S) => $P›).then(String)",
  ],
  L: [
    "texts(await parallel([«async () => $S», ‹() => $S›]))",
    "texts(await parallel($L.map(‹(%S) => () => $P›)))",
    "texts(await parallel([...$Q.map((one) => () => one), ‹() => $P›]))",
    "texts(await pipeline($L, «async (%S) => { $$ return $S; }», ‹(%S, %S) => $P›))",
    "texts(await pipeline([$S, flip() ? null : $S], $G))",
    'texts(await pipeline(["c"], ‹(%S) => (flip() ? null : $P)›, $G))',
    "texts(await pipeline($L, ...[$F, $G, $F]))",
  ],
};

function hostFor(step: Step, flip: () => boolean) {
  const link: EngineLink = {
    ...{ tell: (site) => site, nextStepId: (site) => site, request: step, announce() {} },
    ...{ apart: () => link, budget: () => ({ total: null, spent: 0 }), describe: String },
    // After any other failure `agent()` gives null, on which generated code would throw a TypeError.
    ask: (site, [, text]) =>
      step(site, text, (mark) => (String(text).endsWith("{") ? { a: mark, b: mark } : mark)).catch(
        (error) => {
          throw Object.assign(error, { code: "ValidationFailed" });
        },
      ),
  };
  const args = { args: { flip } } as never;
  return createHost(link, { code: "", sourceLines: [], args, run: { id: "run" }, parkedHoles: [] });
}

export function inDialect(seed: number) {
  const typed = generateScript(seed, TEMPLATES, /channel</).replaceAll(
    "agent()",
    '({ ask: (text) => agent("?" + text) })',
  );
  const compilerOptions = { target: ts.ScriptTarget.ES2022 };
  const body = ts.transpileModule(`async function script() {${typed}}`, { compilerOptions }).outputText;
  const source = META + PRELUDE + body.slice(body.indexOf("{") + 1, body.lastIndexOf("}"));
  const library = () => ({ files: [{ name: "part", path: "part.js", source: PART }] });
  const { check, runnable } = compile({ source, lower: true }, library);
  expect(
    check.diagnostics.filter(({ code }) => code !== 9105),
    source,
  ).toEqual([]);
  return { source, code: runnable!.code, analyses: [{ graphs: check.graphs!, actorsOfAsk: {} }], hostFor };
}
