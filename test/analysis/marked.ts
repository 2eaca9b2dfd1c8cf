import { expect } from "vitest";
import { formatGraph } from "../../extension/wording/graphFormats";
import type { GraphView } from "../../extension/protocol/graphs";
import { analyse } from "../../language-server/compiler/analysis";
import { typeScript } from "../../language-server/compiler/program";
import { collectSites } from "../../language-server/compiler/sites";

export function typed(source: string) {
  const script = typeScript(source);
  const { program, file } = script;
  const errors = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
  expect(
    errors.map((error) => [error.messageText, file.text.substr(error.start!, 60)]),
    source,
  ).toEqual([]);
  return { script, table: collectSites(script) };
}

/** Analyses a script in which a comment `@name` stands just before the called name of a site. */
export function analysed(source: string) {
  const { script, table } = typed(source);
  const names = new Map(
    table.sites.flatMap(({ id, name }) => {
      const marker = /\/\*@(\w+)\*\/$/.exec(script.file.text.slice(name.pos, name.getStart()));
      return marker ? [[id, marker[1]]] : [];
    }),
  );
  const analysis = analyse(script, table);
  const named = (text: string) => text.replace(/(hole#\w{8}\/)?[a-z-]+#\w+/g, (id) => names.get(id) ?? id);
  /** A view's text lines that begin with `word`, without it. */
  const lines = (view: GraphView, word: string) =>
    named(formatGraph(analysis.graphs, view, "text"))
      .split("\n")
      .filter((line) => line.startsWith(`${word} `))
      .map((line) => line.slice(word.length + 1));
  return { ...analysis, named, lines };
}

/** Compares all of a view's edges, so an extra one fails too. Words left off an expected edge are not compared. */
export function checkEdges(view: GraphView, source: string, expected: string[], word = "edge") {
  const shortened = (edge: string) => expected.find((start) => `${edge} `.startsWith(`${start} `)) ?? edge;
  expect(analysed(source).lines(view, word).map(shortened).sort()).toEqual(expected.toSorted());
}

/** Expects exactly the warnings whose codes stand in a comment at the end of their lines. */
export function checkWarnings(source: string) {
  const expected = source
    .split("\n")
    .flatMap((text, index) =>
      [...text.matchAll(/\/\/ (91\d\d)/g)].map(([, code]) => [index + 1, Number(code)]),
    );
  // Most scripts here have subagents side by side and give them no persona, so only some look for 9112.
  const warnings = analysed(source).warnings.filter(({ code }) => code !== 9112 || source.includes("9112"));
  expect(warnings.map(({ line, code }) => [line, code])).toEqual(expected);
}
