import type * as vscode from "vscode";

/** Runs `work` soon after a request, and at most once in each interval. */
export function throttle(intervalMs: number, work: () => void): vscode.Disposable & { request: () => void } {
  let timer: NodeJS.Timeout | undefined;
  let ranAt = -Infinity;
  const run = () => {
    timer = undefined;
    ranAt = performance.now();
    work();
  };
  return {
    request: () => void (timer ??= setTimeout(run, Math.max(0, ranAt + intervalMs - performance.now()))),
    dispose: () => clearTimeout(timer),
  };
}
