import * as vscode from "vscode";

/** Rejects as soon as the signal aborts, because a provider or tool may never see the cancellation. */
export async function cancellable<T>(
  signal: AbortSignal,
  work: (token: vscode.CancellationToken) => PromiseLike<T>,
): Promise<T> {
  signal.throwIfAborted();
  const source = new vscode.CancellationTokenSource();
  let abort = () => {};
  const aborted = new Promise<never>((_resolve, reject) => {
    abort = () => {
      reject(signal.reason as Error);
      source.cancel();
    };
  });
  signal.addEventListener("abort", abort);
  try {
    return await Promise.race([aborted, work(source.token)]);
  } finally {
    signal.removeEventListener("abort", abort);
    source.dispose();
  }
}

export function signalOf(token: vscode.CancellationToken): AbortSignal {
  const controller = new AbortController();
  const abort = () => controller.abort(new vscode.CancellationError());
  if (token.isCancellationRequested) abort();
  else token.onCancellationRequested(abort);
  return controller.signal;
}
