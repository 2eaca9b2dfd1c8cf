import type { StepId, TokenBudget } from "../../../protocol/events";
import type { ArtifactKind, SiteId } from "../../../protocol/script";
import type { CallScope, ClaudeSetup, ScriptStart } from "../../../protocol/wire";
import { calledWorkflows } from "./called";
import { Channel } from "./channel";
import { claudeHost } from "./claude";
import { Mentions } from "./mentions";

export interface EngineLink {
  /** A call that has no reply. */
  tell(siteId: SiteId, args: unknown[], scope?: CallScope): StepId;
  request(siteId: SiteId, args: unknown[]): Promise<unknown>;
  ask(siteId: SiteId, args: unknown[], mentions: string[]): Promise<unknown>;
  nextStepId(siteId: SiteId): StepId;
  announce(message: { type: "log"; message: string } | { type: "phase"; name: string }): void;
  /** For calls whose phase is their own, and leaves that of the rest of the script alone. */
  apart(phase?: string): EngineLink;
  /** As of the latest result, so that a replay reads the same. */
  budget(): TokenBudget;
  /** Whatever was thrown, with its line. */
  describe(error: unknown): string;
}

type Body = () => Promise<unknown>;

export type Facade = ReturnType<typeof createFacade>;

/** The `__host` object that lowered code calls. `call` names one call of a workflow, whose host this is. */
export function createHost(link: EngineLink, start: ScriptStart, call?: string): unknown {
  const facade = createFacade(link, start, call);
  return { ...facade, claude: (setup: ClaudeSetup) => claudeHost(link, facade, setup) };
}

function createFacade(link: EngineLink, start: ScriptStart, call: string | undefined) {
  const { args, run, parkedHoles } = start;
  const inThisCall = (name: string) => (call ? `${call}/${name}` : name);
  const actorIds = new WeakMap<object, StepId>();
  const worktreeNames = new WeakMap<object, unknown>();
  /** No worktree has the empty name, so the engine refuses whatever is not one. */
  const nameOf = (tree: object) => worktreeNames.get(tree) ?? "";
  const parked = new Set(parkedHoles);
  const mentions = new Mentions();
  const future = async (body: Body) => await body();

  return {
    ...calledWorkflows((label, args) => createHost(link.apart(), { ...start, args }, inThisCall(label))),
    inThisCall,
    mentionsIn: (text: string) => mentions.in(text),
    args: Object.freeze(args),
    run: Object.freeze(run),
    model: (id: string) => id,
    channel: (name?: string) => new Channel(name),
    future,
    log: (message: unknown) => link.announce({ type: "log", message: String(message) }),
    enterPhase: (name: string) => link.announce({ type: "phase", name: name.trim() }),
    worktree(siteId: SiteId, given: unknown) {
      const name = typeof given === "string" ? inThisCall(given) : given;
      const handle = Object.freeze({});
      link.tell(siteId, [name]);
      worktreeNames.set(handle, name);
      return handle;
    },
    inWorktree: (siteId: SiteId, tree: object, callArgs: unknown[]) =>
      link.request(siteId, [nameOf(tree), ...callArgs]),
    createActor(siteId: SiteId, name?: unknown, given?: { worktree?: object }) {
      const persona = given?.worktree ? { ...given, worktree: nameOf(given.worktree) } : given;
      const handle = Object.freeze({});
      actorIds.set(handle, link.tell(siteId, [name, persona], { nameScope: call }));
      return handle;
    },
    templateValue: mentions.value,
    template: mentions.template,
    ask(siteId: SiteId, subagent: object, instructions: unknown, options?: unknown) {
      const text = String(instructions);
      return link.ask(siteId, [actorIds.get(subagent), text, options], mentions.in(text));
    },
    askUser: (siteId: SiteId, question: unknown, options?: unknown) =>
      link.request(siteId, [String(question), options]),
    sleep: (siteId: SiteId, ms: unknown) => link.request(siteId, [ms]),
    worldRead(siteId: SiteId, _op: string, callArgs: unknown[], receiver?: object) {
      // To TypeScript, `apart ? tree : world` is just `world`, and the command would run in the workspace.
      if (receiver && worktreeNames.has(receiver))
        throw new TypeError(
          "A worktree was used in place of world. Write tree.run(…) and world.run(…) as two calls.",
        );
      return link.request(siteId, callArgs);
    },
    report: (siteId: SiteId, item: unknown) => void link.tell(siteId, [item]),
    artifact(siteId: SiteId, kind: ArtifactKind, given: unknown[]) {
      // The run's main deliverable is for the first script to name.
      const callArgs = call
        ? given.map((part) => (part && typeof part === "object" ? { ...part, primary: undefined } : part))
        : given;
      return kind === "file" || kind === "markdown"
        ? link.request(siteId, callArgs)
        : void link.tell(siteId, callArgs);
    },
    hole(siteId: SiteId, name: string, ...rest: (string | Body | undefined)[]) {
      const prompt = rest.find((part) => typeof part === "string");
      const body = rest.find((part) => typeof part === "function");
      link.announce({ type: "phase", name: name.trim() });
      if (body && !parked.has(link.nextStepId(siteId))) return future(body);
      // A value fill delivers its value; a code fill delivers none.
      return link.request(siteId, [prompt]).then((value) => (value === undefined ? body?.() : value));
    },
  };
}
