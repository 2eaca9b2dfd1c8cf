import type { Json } from "../../base/json";
import type { JsonSchema } from "../../base/schema";
import { sampleNumber } from "./numbers";
import { choose, itemPlace, memberPlace, type Place } from "./place";
import { sampleString } from "./strings";

/** Past this many references or nested arrays, a sample is as small as its schema allows. */
const MAX_DEPTH = 4;
const LENGTHS = [3, 0, 2];

/**
 * A rehearsal's answer: it fits the schema and depends only on `turn` and `loopRound`, counted from 1. Answers vary between
 * turns and between array items, so that subagents named after them differ and a loop that retries ends.
 */
export function sampleOf(schema: JsonSchema | undefined, turn: number, loopRound = 1): Json {
  if (!schema) return `Rehearsal answer ${turn}: no model was asked.`;
  const definitions = new Map(
    Object.entries(schema.$defs ?? {}).map(([name, type]) => [`#/$defs/${name}`, type]),
  );
  const heights = definitionHeights(definitions);

  function sample(type: JsonSchema, place: Place, depth: number): Json {
    const smallest = depth >= MAX_DEPTH;
    const height = (part: JsonSchema) => heightOf(part, heights);
    if (type.const !== undefined) return type.const;
    if (type.enum) return choose(type.enum, place) ?? null;
    if (height(type) === Infinity) return null;
    if (type.$ref) return sample(definitions.get(type.$ref) ?? {}, place, depth + 1);
    if (type.anyOf) {
      const { anyOf, ...shared } = type;
      const limit = smallest ? height(type) : Number.MAX_VALUE;
      const options = anyOf.filter((option) => height(option) <= limit);
      // Null comes last, so that the first turn shows the script's main path.
      options.sort((a, b) => Number(a.type === "null") - Number(b.type === "null"));
      const inner = { ...place, path: `${place.path}|`, round: Math.floor(place.round / options.length) };
      return sample({ ...shared, ...choose(options, place) }, inner, depth);
    }

    switch (type.type) {
      case "null":
        return null;
      case "boolean":
        return choose([false, true], place) ?? false;
      case "number":
      case "integer":
        return sampleNumber(type, place);
      case "array": {
        const { prefixItems = [], items = {}, minItems = 0, maxItems = Infinity } = type;
        const endless = prefixItems.findIndex((item) => height(item) === Infinity);
        const more = items && height(items) < Infinity ? Infinity : prefixItems.length;
        const wanted = smallest ? 0 : prefixItems.length + (choose(LENGTHS, place) ?? 0);
        const length = Math.max(minItems, Math.min(wanted, maxItems, endless === -1 ? more : endless));
        return Array.from({ length }, (_, index) =>
          sample(prefixItems[index] ?? (items || {}), itemPlace(place, index), depth + 1),
        );
      }
      case "object": {
        const { properties = {}, required = [], additionalProperties: others } = type;
        const members = new Map(required.map((name) => [name, others || {}]));
        for (const [name, member] of Object.entries(properties)) {
          const optional = !smallest && height(member) < Infinity;
          const present =
            members.has(name) || (optional && choose([true, false], memberPlace(place, `${name}?`)));
          if (present) members.set(name, member);
        }
        const entries = [...members].map(([name, member]): [string, Json] => [
          name,
          sample(member, memberPlace(place, name), depth),
        ]);
        if (others && !smallest && height(others) < Infinity) {
          for (let index = 0; index < (choose(LENGTHS, place) ?? 0); index++) {
            const key = `key-${index + 1}`;
            if (Object.hasOwn(properties, key) || members.has(key)) continue;
            entries.push([key, sample(others, itemPlace(place, index), depth + 1)]);
          }
        }
        return Object.fromEntries(entries);
      }
      default:
        return sampleString(type, place);
    }
  }

  return sample(
    schema,
    { turn, loopRound, round: Math.max(0, turn - 1), name: "sample", path: "", indexes: [] },
    0,
  );
}

/** How many references deep the smallest value of each definition goes; Infinity if it has no finite one. */
function definitionHeights(definitions: Map<string, JsonSchema>): Map<string, number> {
  const heights = new Map([...definitions.keys()].map((reference) => [reference, Infinity]));
  for (let lowered = true; lowered;) {
    lowered = false;
    for (const [reference, type] of definitions) {
      const height = heightOf(type, heights);
      if (height === heights.get(reference)) continue;
      heights.set(reference, height);
      lowered = true;
    }
  }
  return heights;
}

function heightOf(type: JsonSchema, heights: Map<string, number>): number {
  if (type.$ref) return 1 + (heights.get(type.$ref) ?? 0);
  if (type.anyOf) return Math.min(...type.anyOf.map((option) => heightOf(option, heights)));
  const { required = [], properties = {}, prefixItems = [], minItems = 0 } = type;
  const parts = [
    ...required.map((name) => properties[name] ?? type.additionalProperties),
    ...prefixItems.slice(0, minItems),
    minItems > prefixItems.length && type.items,
  ];
  return Math.max(0, ...parts.map((part) => (part ? heightOf(part, heights) : 0)));
}
