/** Where a navigation key leads in a list, or undefined for any other key. */
export function indexAfterKey(key: string, index: number, length: number, page = 10): number | undefined {
  const moves: Record<string, number> = {
    ArrowDown: 1,
    ArrowRight: 1,
    ArrowUp: -1,
    ArrowLeft: -1,
    PageDown: page,
    PageUp: -page,
    End: Infinity,
    Home: -Infinity,
  };
  const move = moves[key];
  return move === undefined || length === 0 ? undefined : Math.max(0, Math.min(length - 1, index + move));
}
