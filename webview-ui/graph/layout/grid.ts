import { groupBy } from "../../../extension/base/groupBy";
import type { Tile, Diagram } from "../diagram";

export interface Grid {
  /** The tiles of a row are in the same group. */
  rows: Tile[][];
  columns: number;
  cells: Map<string, { row: number; column: number }>;
}

/**
 * Rows go down group by group, and a tile lies below all that it is linked to earlier. With `lanes`, each of them
 * has a column. Otherwise there are up to `room` columns, and a tile stays under the one that it follows.
 */
export function gridOf({ tiles, links, heldBack = [] }: Diagram, room: number, lanes?: string[]): Grid {
  const ends = [...links, ...heldBack].flatMap(({ from, to }) => [
    { own: from, other: to },
    { own: to, other: from },
  ]);
  const neighbours = groupBy(ends, ({ own }) => own);
  const cells: Grid["cells"] = new Map();
  const rows: Tile[][] = [];
  const isFree = (row: number, column: number) =>
    !rows[row]?.some(({ id }) => cells.get(id)!.column === column);
  const lastRows = new Map<number, number>();
  let top = 0;
  tiles.forEach((tile, at) => {
    const previous = tiles[at - 1];
    if (previous?.parent !== tile.parent) top = rows.length;
    const above = (neighbours.get(tile.id) ?? []).flatMap(({ other }) => cells.get(other) ?? []);
    const lowest = above.reduce<(typeof above)[number] | undefined>(
      (best, cell) =>
        !best || cell.row > best.row || (cell.row === best.row && cell.column < best.column) ? cell : best,
      undefined,
    );
    let row = Math.max(top, lowest ? lowest.row + 1 : (cells.get(previous?.id ?? "")?.row ?? 0));
    let column = lanes?.indexOf(tile.lane!);
    if (column !== undefined) row = Math.max(row, (lastRows.get(column) ?? -1) + 1);
    else {
      // An end of the script is no reason for another column.
      while ((rows[row]?.length ?? 0) >= (tile.shape === "terminal" ? 1 : room)) row++;
      const wanted = lowest && lowest.row >= top && above.length === 1 ? [lowest.column] : [];
      column = [...wanted, ...Array(room).keys()].find((each) => isFree(row, each))!;
    }
    lastRows.set(column, row);
    cells.set(tile.id, { row, column });
    (rows[row] ??= []).push(tile);
  });
  const columns =
    lanes?.length ?? [...cells.values()].reduce((most, { column }) => Math.max(most, column + 1), 1);
  return { rows, columns, cells };
}
