import { sha256 } from "../../../extension/base/hash";
import { FILES } from "./programs";

/** What `check` prints: the files, an ignored build output, and HEAD. */
export const CHECKED = [...FILES, "out", "HEAD"];
/** The first line of a file in conflict, which is all of it that a step reports. */
export const CONFLICT = "<<<<<<< workspace";
const CONTENTS = new Map(
  ["red", "blue", "green", "mine", "red mine", "tidy", "last", "both"].map((text) => [sha256(text), text]),
);

/** A result's claim about a file: about its first line, unless it `isAboutAll`. */
export type Claim = [file: string, holds: (text: string) => boolean, isAboutAll?: true];

export const textOf = (hash: string) => CONTENTS.get(hash) ?? CONFLICT;
export const is = (expected: string) => (text: string) => text === expected;
export const checkClaims = (output: string) =>
  output.split("|").map((text, at): Claim => [CHECKED[at], is(text)]);
export const searchClaims = (paths: string) =>
  FILES.map((file): Claim => [file, (text) => text.includes("red") === paths.includes(file), true]);
