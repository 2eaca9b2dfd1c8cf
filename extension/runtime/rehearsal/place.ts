import { fnv1a } from "../../base/fnv";

/** Where in which answer a sample value goes. It is all that the value depends on. */
export interface Place {
  turn: number;
  /** Which round of a loop is asking, from 1. The asks of one fan-out share it. */
  loopRound: number;
  /** How far along its cycle each choice is here, from 0. */
  round: number;
  /** The nearest property's name. */
  name: string;
  path: string;
  /** Positions in the arrays around it, outermost first. */
  indexes: number[];
}

export function memberPlace(place: Place, name: string): Place {
  return { ...place, name, path: `${place.path}.${name}` };
}

export function itemPlace(place: Place, index: number): Place {
  return {
    ...place,
    round: place.round + index,
    path: `${place.path}[]`,
    indexes: [...place.indexes, index],
  };
}

/** Counts from 1. It differs between the items of an array, and between turns while arrays are short. */
export function serialOf({ turn, indexes }: Place): number {
  return 1 + indexes.reduce((serial, index) => serial * 10 + index, Math.max(0, turn - 1));
}

/**
 * Every lap offers each option once, the first lap in order. Later laps start somewhere of their own, or two
 * flags would move in step for ever, and a loop that waits for `done && !failed` would never end.
 */
export function choose<T>(options: T[], { round, path }: Place): T | undefined {
  const lap = Math.floor(round / options.length);
  return options[(round + (lap === 0 ? 0 : scatter(`${lap}${path}`))) % options.length];
}

/** A hash with its better-mixed high bits folded in. */
function scatter(text: string): number {
  const hash = fnv1a(text);
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 12;
}
