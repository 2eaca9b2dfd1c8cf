import ts from "typescript";

interface Speller {
  getSpellingSuggestion(
    this: void,
    name: string,
    candidates: readonly string[],
    nameOf: (candidate: string) => string,
  ): string | undefined;
}

/** The name that was probably meant, by the measure of TypeScript's own "Did you mean". */
export function nearestName(written: string, names: readonly string[]): string | undefined {
  return (ts as unknown as Speller).getSpellingSuggestion(written, names, (name) => name);
}
