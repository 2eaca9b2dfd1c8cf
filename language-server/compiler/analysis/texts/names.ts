import type ts from "typescript";
import type { Name } from "../../graphs/core";
import type { TypedScript } from "../../program";
import { literalText } from "../../syntax";
import type { Frame } from "../values/frame";
import { everyWay } from "./choices";
import { hasWords, type Known } from "./known";
import { Reader } from "./reader";

const MAX_NAMES = 8;

export interface WrittenName extends Name {
  /** The argument, at this call or one further out, that gives the name. */
  at?: ts.Node;
}

/** As much of a subagent's name as is the same each time that this chain of calls makes one. */
export function nameOf(script: TypedScript, argument: ts.Expression | undefined, frame?: Frame): WrittenName {
  const literal = literalText(argument);
  if (!argument || literal !== undefined)
    return { text: literal ?? "", whole: literal !== undefined, at: argument };
  const reader = new Reader(frame?.interpreter ?? { script });
  const name = nameFrom(reader.read(argument, { frame }));
  return { ...name, at: reader.lastArgument ?? argument };
}

/** Each name that it may have, where those come from a short literal list. */
export function namesOf(argument: ts.Expression | undefined, frame: Frame, fixed: Name): Name[] {
  if (!argument || fixed.whole) return [fixed];
  const { results, all } = everyWay(MAX_NAMES, (choices) =>
    nameFrom(new Reader(frame.interpreter, { choices }).read(argument, { frame })),
  );
  return all && results.every(({ whole }) => whole || !fixed.text) ? results : [fixed];
}

function nameFrom(value: Known): Name {
  if (value.kind !== "text") return { text: "", whole: false };
  const known = value.parts.map((part) => (typeof part === "string" ? part : undefined));
  const gap = known.indexOf(undefined);
  if (gap < 0) return { text: known.join(""), whole: true };
  const head = known.slice(0, gap).join("");
  const text =
    head || !hasWords(value)
      ? head
      : known
          .map((part) => part ?? "…")
          .join("")
          .replace(/…+$/, "");
  return { text, whole: false };
}
