import type ts from "typescript";
import type { StepWords } from "../../../../extension/protocol/graphs";
import type { CommandWord, CommandWords } from "../../../../extension/protocol/script";
import { worldOpOf } from "../../facade/members";
import type { TypedScript } from "../../program";
import type { SiteCall } from "../../sites";
import { excerpt } from "../labels";
import type { Issue } from "../trace";
import type { Frame } from "../values/frame";
import { everyWay, type Choices } from "./choices";
import { hasWords, isSingle, itemsOf, partAt, partsOf, valueOf, wholeText, type Known } from "./known";
import { Reader, type ReaderOptions } from "./reader";
import type { Source } from "./unchanged";

const MAX_TEXTS = 8;
const MAX_COMMANDS = 32;
const MAX_TEXT = 1000;
/** This many characters tell what a step is about, so no choice or helper after them is looked into. */
const FIRST_WORDS = 24;

const spelt = (script: TypedScript, value: Known, code: ts.Node) =>
  partsOf(value, code)
    .map((part) => (typeof part === "string" ? part : `\${${excerpt(script, part.code)}}`))
    .join("");

function clipped(text: string): string {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT).replace(/\p{Surrogate}$/u, "")}…` : text;
}

/** What a step may be given first, such as its instructions or its pattern, with `${…}` for what is computed. */
function textsOf({ site, frame }: Issue): string[] {
  const { interpreter } = frame;
  const written = site.call.arguments[site.kind === "hole" ? 1 : 0];
  if (!written) return [];
  const read = (options: ReaderOptions) =>
    everyWay(MAX_TEXTS, (choices) =>
      new Reader(interpreter, { ...options, choices, enough: FIRST_WORDS }).read(written, { frame }),
    ).results;
  let values = read({});
  if (site.kind !== "world-read" && !values.some(hasWords)) values = read({ guesses: 1 });
  values = values.filter((value) => values.length === 1 || value.kind !== "plain");
  values.sort((a, b) => Number(hasWords(b)) - Number(hasWords(a)));
  const texts = values.map((value) => spelt(interpreter.script, value, written));
  return [...new Set(texts.map(clipped))];
}

export function stepWords(op: Issue): StepWords {
  if (worldOpOf(op.site.member) === "run")
    return { commands: commandsAt(op.frame.interpreter, op.site, op.frame) };
  const texts = textsOf(op);
  return texts.length > 0 ? { texts } : {};
}

/** Every way in which a command may be given its arguments here. A word is `literal` only if it will run so. */
export function commandsAt(source: Source, site: SiteCall, frame?: Frame): CommandWords[] {
  const [, list, options] = site.call.arguments;
  const wordOf = (value: Known, code: ts.Node): CommandWord => {
    const whole = wholeText(value);
    if (whole !== undefined) return { text: whole, literal: true };
    const text = value.kind === "unknown" ? value.code.getText() : spelt(source.script, value, code);
    return { text, literal: false };
  };
  const read = (choices?: Choices): CommandWords => {
    const reader = new Reader(source, { choices });
    const given = list && reader.read(list, { frame });
    const args = (!given || given.kind === "plain" ? [] : itemsOf(given, list)).map((item) =>
      isSingle(item) || !item.spread
        ? wordOf(valueOf(item), list!)
        : { text: `...${item.code.getText()}`, literal: false },
    );
    const settings = options && reader.read(options, { frame });
    const [cwd, env] = ["cwd", "env"].map((key) => settings && partAt(settings, key));
    const variables = env?.kind === "record" && env.closed ? [...env.fields] : undefined;
    return {
      args,
      ...(cwd?.kind === "text" && { cwd: wordOf(cwd, options!) }),
      ...(variables && {
        env: variables.map(([name, value]) => ({ name, value: wordOf(value(), options!) })),
      }),
    };
  };
  const { results, all } = everyWay(MAX_COMMANDS, read);
  return all ? [...new Map(results.map((call) => [JSON.stringify(call), call])).values()] : [read()];
}
