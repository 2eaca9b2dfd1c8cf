// In MCP a tool asks the user by ending its request with a question, and the client sends the answer in a new one.
// The call itself waits in between, so that what the user approves is the very proposal that was shown.
import type { ElicitRequestFormParams } from "@modelcontextprotocol/server";
import { Declined } from "../app/person";

export type Form = Pick<ElicitRequestFormParams, "message" | "requestedSchema">;
export type Answers = Record<string, unknown>;
/** Gives what the user filled in, or rejects with `Declined`. */
export type AskUser = (form: Form) => Promise<Answers>;

type Stop = { text: string } | { form: Form };

export class PausingCall {
  private readonly cancelled = new AbortController();
  private readonly ended: Promise<Stop>;
  private paused!: Promise<Stop>;
  private pause!: (stop: Stop) => void;
  private reply?: (answers: Answers | undefined) => void;

  constructor(work: (askUser: AskUser, signal: AbortSignal) => Promise<string>) {
    this.expectPause();
    this.ended = work((form) => this.ask(form), this.cancelled.signal).then((text) => ({ text }));
    // A call that was left waiting ends with nobody to hear of it.
    this.ended.catch(() => {});
  }

  /** The call's result, or its next question. */
  async nextStop(signal: AbortSignal): Promise<Stop> {
    const cancel = () => this.cancel();
    signal.addEventListener("abort", cancel);
    try {
      return await Promise.race([this.ended, this.paused]);
    } finally {
      signal.removeEventListener("abort", cancel);
    }
  }

  /** Undefined is a no. */
  answer(answers: Answers | undefined): void {
    this.expectPause();
    this.reply?.(answers);
  }

  cancel(): void {
    this.cancelled.abort();
    this.answer(undefined);
  }

  private async ask(form: Form): Promise<Answers> {
    this.cancelled.signal.throwIfAborted();
    const answers = await new Promise<Answers | undefined>((resolve) => {
      this.reply = resolve;
      this.pause({ form });
    });
    if (!answers) throw new Declined();
    return answers;
  }

  private expectPause(): void {
    this.paused = new Promise((resolve) => (this.pause = resolve));
  }
}
