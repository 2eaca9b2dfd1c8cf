import type { Started } from "../app/proposals";
import type { PermissionDecision, PermissionRequest, Question } from "../protocol/agentEvents";
import { messageOf } from "../base/errors";
import type { RunEvent } from "../protocol/events";
import type { RunState } from "../protocol/state/runState";
import { idOf, needsOf, shortId } from "../protocol/state/selectors";
import { activeMsAt, summarise } from "../protocol/state/summary";
import { formatDuration, formatUsage, waitWords } from "../wording/words";
import { jsonForLogs } from "../wording/buildLogs";
import { askerOf, wantWords } from "../wording/runs";
import type { ControlRequest, OwnedRun, RunListener, Runs } from "../runs/api";
import { eventLines } from "./eventLines";
import { describeOutcome, exitCodeOf } from "./outcome";
import type { RunFlags } from "./settings";
import { stopOnSignalsOrTimeout } from "./stopping";
import { EXIT, hasKeyboard, plainLine, paint, plain, print, printAside, prompt } from "./terminal";
import { startSqlite } from "./sqlite";

const STATUS_REFRESH_MS = 250;
/** One cause of waiting is printed at most this often, since many asks may report it at once. */
const REPEAT_WAIT_MS = 5000;
const CLEAR_LINE = "\r\x1b[2K";

/** Prints a run's events as they come, and on a terminal puts its questions. */
export function progressView(runs: Runs, { json }: RunFlags): RunListener {
  return new RunView(runs, json === true).show;
}

/** Shows a run's progress from its start. Ctrl-C stops it. */
export async function followInTerminal(
  runs: Runs,
  flags: RunFlags,
  begin: (listener: RunListener) => Promise<OwnedRun>,
): Promise<OwnedRun> {
  if (flags.detach)
    return begin(([started], state) => print(flags.json ? JSON.stringify(started) : detachedWords(state)));
  startSqlite();
  const run = await begin(progressView(runs, flags));
  stopOnSignalsOrTimeout(runs, run, flags);
  return run;
}

function detachedWords({ runId }: RunState): string {
  return `Run ${runId} goes on in its own process.\nFollow it with: dwf watch ${shortId(runId)}`;
}

/** Waits for a run that this command began, unless it is detached. Gives the exit code. */
export async function seeThrough(runs: Runs, run: Started, flags: RunFlags): Promise<number> {
  return flags.detach ? EXIT.ok : conclude(runs, await run.settled!, flags);
}

/** Prints how a run ended, and gives its exit code. */
export function conclude(runs: Runs, state: RunState, { json, failOn }: RunFlags): number {
  if (!json) print("\n" + describeOutcome(state, runs.folderOf(state.runId)));
  const code = exitCodeOf(state, failOn);
  if (state.status === "completed" && code === EXIT.errored)
    printAside(
      "--fail-on cannot pass a result with parts that failed. Running it again pays only for those.",
    );
  return code;
}

class RunView {
  /** Output waits here while a prompt has the terminal. */
  private unwritten = "";
  private asking: { id: string; withdraw: AbortController } | undefined;
  private readonly lineFor = eventLines();
  private readonly asked = new Set<string>();
  private readonly waitsShownAt = new Map<string, number>();
  private ticker: NodeJS.Timeout | undefined;

  constructor(
    private readonly runs: Runs,
    private readonly json: boolean,
  ) {}

  readonly show = (events: RunEvent[], state: RunState): void => {
    for (const event of events) {
      const line = this.json ? jsonForLogs(event) : (this.waitLine(event) ?? this.lineFor(event, state));
      if (line !== undefined) this.unwritten += line + "\n";
    }
    const isOpen = (id: string) => needsOf(state).some((need) => idOf(need) === id);
    if (this.asking && !isOpen(this.asking.id)) this.asking.withdraw.abort();
    if (!this.json && process.stdout.isTTY) {
      this.ticker ??= setInterval(() => this.write(state), STATUS_REFRESH_MS).unref();
    }
    this.write(state);
  };

  private waitLine(event: RunEvent): string | undefined {
    if (event.type !== "node-waiting" || event.waitingFor !== "provider") return undefined;
    const { detail: cause = "", retryAt, at } = event;
    // Numbers are left out, since a provider's message may count tokens or name the request.
    const kind = `${retryAt === undefined} ${cause.slice(0, 80).replace(/\d+/g, "")}`;
    if (at - (this.waitsShownAt.get(kind) ?? 0) < REPEAT_WAIT_MS) return undefined;
    this.waitsShownAt.set(kind, at);
    return paint("yellow", `  ${plainLine(waitWords({ cause, retryAt }, at), 300)}`);
  }

  private write(state: RunState): void {
    const running = state.status === "running";
    if (this.asking && running) return;
    if (!running) clearInterval(this.ticker);
    const next = running && hasKeyboard() ? this.nextPrompt(state) : undefined;
    const status = this.ticker && running && !next ? statusLine(state) : "";
    process.stdout.write((this.ticker ? CLEAR_LINE : "") + this.unwritten + status);
    this.unwritten = "";
    if (next) void this.ask(next, state);
  }

  private nextPrompt({ permissionRequests, questions }: RunState) {
    return permissionRequests[0] ?? questions.find((question) => !this.asked.has(question.questionId));
  }

  private async ask(open: PermissionRequest | Question, state: RunState): Promise<void> {
    const id = idOf(open);
    const withdraw = new AbortController();
    this.asking = { id, withdraw };
    this.asked.add(id);
    const request = await ("requestId" in open
      ? askPermission(open, state, withdraw.signal)
      : askQuestion(open, withdraw.signal));
    if (request && !withdraw.signal.aborted) {
      await this.runs
        .control(state.runId, request)
        .catch((error: unknown) => printAside(plain(messageOf(error))));
    }
    this.asking = undefined;
    this.write(state);
  }
}

async function askPermission(
  open: PermissionRequest,
  state: RunState,
  signal: AbortSignal,
): Promise<ControlRequest> {
  const { requestId, nodeId, subject, scope } = open;
  printAside(
    `  ${paint("yellow", "?")} ${plain(askerOf(state, nodeId))} ${wantWords(open)}: ${plain(subject)}`,
  );
  const answer = await prompt(`    [y] once, [a] ${plain(scope)}, for this run, [N] no: `, signal);
  const decisions: Record<string, PermissionDecision> = { y: "once", yes: "once", a: "run" };
  return { kind: "permit", requestId, decision: decisions[answer?.toLowerCase() ?? ""] ?? "deny" };
}

async function askQuestion({ questionId, suggestions }: Question, signal: AbortSignal) {
  const typed = await prompt("    Your answer: ", signal);
  if (typed)
    return { kind: "answer", questionId, answer: suggestions?.[Number(typed) - 1] ?? typed } as const;
  if (!signal.aborted) printAside(`    Left open. Answer later with: dwf answer ${questionId} TEXT`);
  return undefined;
}

function statusLine(state: RunState): string {
  const { asks, usage, needsYou } = summarise(state);
  const waiting = state.asks.waiting - needsYou;
  const facts = [
    formatDuration(activeMsAt(Date.now(), state)),
    asks.total > 0 && `${asks.done}/${asks.total} asks`,
    state.asks.running > 0 && `${state.asks.running} working`,
    waiting > 0 && `${waiting} waiting for provider`,
    needsYou > 0 && "needs you",
    usage.requests > 0 && formatUsage(usage),
  ];
  return paint("dim", `  ${facts.filter(Boolean).join(" · ")}`.slice(0, (process.stdout.columns || 80) - 1));
}
