// What other processes say to a run's owner: one line of JSON, answered by one line or a feed of events.
import type net from "node:net";
import { t } from "@vscode/l10n";
import { connectToOwner } from "../../runtime/journal/lock";
import { messageOf } from "../../base/errors";
import { Refusal } from "../../protocol/errors";
import type { RunEvent } from "../../protocol/events";
import { LineSplitter } from "../../base/lines";
import { plainWords } from "../../wording/refusals";
import type { ControlRequest } from "../api";

const MAX_REQUEST_BYTES = 64 * 2 ** 20;
/** A watcher this far behind is dropped. It catches up from the journal. */
const MAX_BACKLOG_BYTES = 32 * 2 ** 20;
const REPLY_TIMEOUT_MS = 30_000;

type Request = ControlRequest | { kind: "watch" };
type Reply = { refusal?: string; plain?: string };

async function* linesOf(socket: net.Socket): AsyncGenerator<string[], void> {
  const splitter = new LineSplitter();
  try {
    for await (const chunk of socket) {
      const lines = splitter.push(chunk as Buffer);
      if (lines.length > 0) yield lines;
      if (splitter.pendingBytes > MAX_REQUEST_BYTES) return;
    }
  } catch {
    // A reset connection is one that has ended.
  }
}

/** The owner's side. */
export class OwnerServer {
  token: string | undefined;
  /** Set once the run is under way. Until then, the process is only holding the lock. */
  control: ((request: ControlRequest) => Promise<void>) | undefined;
  private readonly listening = new Set<net.Socket>();
  private readonly watchers = new Set<net.Socket>();

  readonly accept = (socket: net.Socket): void => {
    this.listening.add(socket.unref());
    socket.on("close", () => [this.listening, this.watchers].forEach((set) => set.delete(socket)));
    this.serve(socket).catch(() => socket.destroy());
  };

  publish(events: RunEvent[]): void {
    if (this.watchers.size === 0) return;
    const text = events.map((event) => JSON.stringify(event) + "\n").join("");
    for (const watcher of this.watchers) {
      if (watcher.writableLength > MAX_BACKLOG_BYTES) watcher.destroy();
      else watcher.write(text);
    }
  }

  close(): void {
    for (const socket of this.listening) socket.end();
  }

  private async serve(socket: net.Socket): Promise<void> {
    for await (const [line] of linesOf(socket)) {
      const { token, request } = JSON.parse(line!) as { token: string; request: Request };
      if (token !== this.token) return;
      if (request.kind === "watch") {
        this.watchers.add(socket);
        socket.write("{}\n");
      } else {
        // `close` must not end this socket: the reply to a stop is sent after the server has closed.
        this.listening.delete(socket);
        socket.ref().end(JSON.stringify(await this.reply(request)) + "\n", () => socket.unref());
      }
    }
  }

  private async reply(request: ControlRequest): Promise<Reply> {
    try {
      if (!this.control) throw new Refusal("The run is just starting or ending. Try again.");
      await this.control(request);
      return {};
    } catch (error) {
      return { refusal: messageOf(error), plain: plainWords(error) };
    }
  }
}

async function send(folder: string, request: Request) {
  const owner = await connectToOwner(folder);
  owner?.socket.write(JSON.stringify({ token: owner.token, request }) + "\n");
  return owner;
}

/** False if the run has no owner. */
export async function controlOwner(folder: string, request: ControlRequest): Promise<boolean> {
  const owner = await send(folder, request);
  if (!owner) return false;
  owner.socket.setTimeout(REPLY_TIMEOUT_MS, () => owner.socket.destroy());
  for await (const [line] of linesOf(owner.socket)) {
    const { refusal, plain } = JSON.parse(line!) as Reply;
    if (refusal !== undefined) throw new Refusal(refusal).inPlainWords(plain ?? refusal);
    return true;
  }
  throw new Refusal(
    `The run's owner, process ${owner.pid}, did not answer. It may be suspended.`,
  ).inPlainWords(t("The window or terminal that runs it does not answer. It may be suspended."));
}

/**
 * Every event that the owner records from now until it leaves. Undefined if there is no owner.
 * The first batch, which may be empty, says that the feed has begun.
 */
export async function feedOfOwner(folder: string, signal: AbortSignal) {
  const owner = await send(folder, { kind: "watch" });
  if (!owner) return undefined;
  const hangUp = () => owner.socket.destroy();
  signal.addEventListener("abort", hangUp);
  if (signal.aborted) hangUp();
  return (async function* () {
    try {
      for await (const lines of linesOf(owner.socket)) {
        yield lines.filter((line) => line !== "{}").map((line) => JSON.parse(line) as RunEvent);
      }
    } finally {
      signal.removeEventListener("abort", hangUp);
    }
  })();
}
