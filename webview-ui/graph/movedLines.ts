import type { SourceRange } from "../../extension/protocol/script";
import { groupBy } from "../../extension/base/groupBy";
import { ScriptIndex } from "./ScriptIndex";

const linesOf = (text: string) => text.split(/\r\n?|\n/).map((line) => line.trim());

/** Gives a function from a line of the old text, counted from 1, to that line in the new. */
export function lineMover(oldText: string, newText: string): (line: number) => number {
  const [before, after] = [linesOf(oldText), linesOf(newText)];
  const [was, is] = [before, after].map((lines) => groupBy(lines.keys(), (at) => lines[at]!));
  // Lines that occur once in each text hold the others in place.
  const anchors = before.flatMap((text, at) =>
    was!.get(text)!.length === 1 && is!.get(text)?.length === 1 ? { at, shift: is!.get(text)![0]! - at } : [],
  );
  return (line) => {
    const shifts = [anchors.findLast(({ at }) => at < line), anchors.find(({ at }) => at >= line)].map(
      (anchor, side) => anchor?.shift ?? (side ? after.length - before.length : 0),
    );
    const shift = shifts.find((each) => after[line - 1 + each] === before[line - 1]) ?? shifts[0]!;
    return Math.max(1, Math.min(after.length, line + shift));
  };
}

/** The last graph that could be drawn, with its places moved to where they are in the text as it is now. */
export function movedTo(index: ScriptIndex, source: string): ScriptIndex {
  const move = lineMover(index.source, source);
  const moved = <T extends SourceRange>(range: T): T => {
    const line = move(range.line);
    return { ...range, line, endLine: range.endLine + line - range.line };
  };
  const withMovedRange = <T extends { range?: SourceRange }>(each: T): T => ({
    ...each,
    range: each.range && moved(each.range),
  });
  const { causal, control } = index.graphs;
  const graphs = {
    ...index.graphs,
    causal: { ...causal, steps: causal.steps.map(withMovedRange) },
    control: { ...control, nodes: control.nodes.map(withMovedRange) },
  };
  return new ScriptIndex({ ...index.manifest, sites: index.manifest.sites.map(moved) }, graphs, source);
}
