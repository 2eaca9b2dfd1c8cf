import type { JsonSchema } from "../../base/schema";
import { choose, serialOf, type Place } from "./place";

/** Whole wherever the bounds allow, since a script may use any `number` as a count or an index. */
export function sampleNumber(schema: JsonSchema, place: Place): number {
  const { minimum = -Infinity, maximum = Infinity } = schema;
  const { exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = schema;
  const fits = (n: number) => n >= minimum && n <= maximum && n > exclusiveMinimum && n < exclusiveMaximum;
  const low = Math.max(Math.ceil(minimum), Math.floor(exclusiveMinimum) + 1);
  const high = Math.min(Math.floor(maximum), Math.ceil(exclusiveMaximum) - 1);
  const clamp = (n: number) => Math.min(high, Math.max(low, n));

  const start = clamp(1) === high ? Math.max(low, high - 99) : clamp(1);
  const ordinary = start + ((serialOf(place) - 1) % (high - start + 1));
  // Numbers in a list may be ids, so they differ. A lone number is usually a score or a count that a loop
  // waits on, so it also takes the values that would end such a loop: the maximum, and zero.
  const largest = high < Infinity ? high : start + 99 + serialOf(place);
  const whole = place.indexes.length > 0 ? ordinary : choose([ordinary, largest, clamp(0)], place);

  const [floor, ceiling] = [Math.max(minimum, exclusiveMinimum), Math.min(maximum, exclusiveMaximum)];
  const fraction = floor + (ceiling - floor) * (choose([0.5, 0.99, 0.01], place) ?? 0.5);
  const narrow = schema.type === "number" && high - low < 1;
  const candidates = [narrow ? fraction : whole, whole, floor, ceiling, floor * 2, ceiling * 2, floor / 2];
  // Adding 0 turns -0 into 0, as JSON would.
  return (candidates.find((n) => n !== undefined && Number.isFinite(n) && fits(n)) ?? 0) + 0;
}
