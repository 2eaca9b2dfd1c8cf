import { isJsonObject, type Json } from "../base/json";
import { formatBytes } from "../wording/words";
import type { RunOptions } from "./commands/commands";
import { capExceeded, driverError } from "./failures";
import { CAPS, DEFAULT_TIMEOUT_MS } from "./limits";

type Argument = Json | undefined;

const RUN_OPTIONS = ["timeoutMs", "output", "repeatable", "cwd", "env", "rehearsal"];

function invalid(name: string, expected: string, value: Argument): Error {
  const got = JSON.stringify(value ?? undefined) ?? "nothing";
  return driverError(
    `${name} must be ${expected}, but got ${got.length > 80 ? `${got.slice(0, 80)}…` : got}.`,
  );
}

function systemText(name: string, value: Argument): string {
  if (typeof value !== "string") throw invalid(name, "a string", value);
  if (value.includes("\0")) throw invalid(name, "free of NUL characters", value);
  return value;
}

export function text(name: string, value: Argument): string {
  if (value === "") throw invalid(name, "a non-empty string", value);
  return systemText(name, value);
}

export function optionalText(name: string, value: Argument): string | undefined {
  return value === undefined || value === null ? undefined : text(name, value);
}

export function wholeNumber(name: string, value: Argument): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= 0) return value;
  throw invalid(name, "a whole number, 0 or more", value);
}

export function commandArguments(value: Argument): string[] {
  const list = value ?? [];
  if (!Array.isArray(list)) throw invalid("world.run: args", "an array of strings", value);
  return list.map((item, index) => systemText(`world.run: args[${index}]`, item));
}

export function runOptions(value: Argument): RunOptions {
  const options = value ?? {};
  if (!isJsonObject(options)) throw invalid("world.run: opts", "an object", value);
  // Ignoring a `shell` or an `input` would run the command in a way that was not meant.
  const unknown = Object.keys(options).find((key) => !RUN_OPTIONS.includes(key));
  if (unknown !== undefined)
    throw invalid("world.run: an option", `one of ${RUN_OPTIONS.join(", ")}`, unknown);
  if (typeof (options.repeatable ?? false) !== "boolean")
    throw invalid("world.run: repeatable", "true or false", options.repeatable);
  const timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  if (typeof timeoutMs !== "number" || !(timeoutMs > 0)) {
    throw invalid("world.run: timeoutMs", "a number above 0", timeoutMs);
  }
  return {
    timeoutMs,
    output: outputMode(options.output ?? "full"),
    cwd: optionalText("world.run: cwd", options.cwd),
    env: variables(options.env ?? {}),
  };
}

function variables(env: Json): Record<string, string> {
  if (!isJsonObject(env)) throw invalid("world.run: env", "an object of strings", env);
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => {
      if (!/^[^=\0]+$/.test(name)) throw invalid("world.run: a name in env", 'text with no "="', name);
      return [name, systemText(`world.run: env.${name}`, value)];
    }),
  );
}

function outputMode(value: Json): RunOptions["output"] {
  if (value === "full" || value === "discard") return value;
  if (!isJsonObject(value)) throw invalid("world.run: output", '"full", "discard" or { tail: bytes }', value);
  const tail = wholeNumber("world.run: output.tail", value.tail);
  if (tail > CAPS.streamBytes) {
    throw capExceeded(`world.run: output.tail is over the limit of ${formatBytes(CAPS.streamBytes)}.`);
  }
  return { tail };
}
