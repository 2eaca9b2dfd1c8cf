// How the user of an MCP client is asked, and what the agent is told where that cannot be done.
import type { Person } from "../app/person";
import { Refusal } from "../protocol/errors";
import type { AmendPlan, ReuseChoices } from "../protocol/reuse";
import type { Launch } from "../runs/api";
import type { Answers, AskUser, Form } from "./pausingCall";

type Fields = Form["requestedSchema"]["properties"];

export interface ApprovalSetup {
  /** The client approves each tool call itself. */
  yes: boolean;
  /** Absent if the client cannot show a form. */
  askUser?: AskUser;
  /** What a run will do, as the terminal shows it. */
  describeLaunch(launch: Launch, warnings?: string[]): string;
  /** Most clients show a form in a terminal, where an agent's control characters could hide what is approved. */
  plain(text: string): string;
}

const RUN_AGAIN = "Run them again";
const KEEP_RESULTS = "Keep their old results";
const UNDO = "Undo them";
const KEEP_EDITS = "Keep them";
const STOP = "Stop the run there";

export class Approval implements Person {
  constructor(private readonly setup: ApprovalSetup) {}

  confirm: Person["confirm"] = async ({ topic, question, items = [], detail, launch }) => {
    const message = paragraphs(
      question,
      items.join("\n"),
      detail,
      launch && this.setup.describeLaunch(launch),
    );
    // As in a terminal, `--yes` alone never repeats a command.
    if (topic === "repeatCommands") await this.ask(message, '"dwf resume RUN --rerun-commands"');
    else if (!this.setup.yes) await this.ask(message, "the Workflows sidebar, or dwf in a terminal");
  };

  approveCode: Person["approveCode"] = async ({ title, source, addition, commands }) => {
    const commandList = `Commands: ${commands.join("\n") || "none"}`;
    const message = paragraphs(title, commandList, addition?.code ?? source);
    if (!this.setup.yes) await this.ask(message, addition ? '"dwf fill"' : '"dwf eval"');
  };

  /** `command` is what the user could type instead. Gives their choices for an amend. */
  async approveRun(message: string, command: string, plan?: AmendPlan): Promise<ReuseChoices> {
    if (this.setup.yes) return {};
    const { commands, leftOver } = await this.ask(
      message,
      `this in a terminal, in the workspace: ${command}`,
      fieldsFor(plan),
    );
    return {
      all: commands === RUN_AGAIN ? "run" : commands === KEEP_RESULTS ? "keep" : undefined,
      leftOver: leftOver === UNDO ? "undo" : leftOver === KEEP_EDITS ? "keep" : undefined,
    };
  }

  private ask(message: string, instead: string, properties: Fields = {}): Promise<Answers> {
    const { askUser, yes } = this.setup;
    if (askUser)
      return askUser({ message: this.setup.plain(message), requestedSchema: { type: "object", properties } });
    const flag = yes
      ? ""
      : '\nOr they can set this server up as "dwf mcp --yes", which leaves approval to this client.';
    throw new Refusal(
      `Nothing was done. This needs the user's approval, and this client cannot ask for it. Do not approve it for them: tell them to use ${instead}${flag}`,
    );
  }
}

function fieldsFor(plan: AmendPlan | undefined): Fields {
  const choice = (title: string, ...options: string[]) =>
    ({ type: "string", title, enum: [STOP, ...options], default: STOP }) as const;
  const mayRepeat = plan && (plan.isSkipped || plan.steps.some((step) => step.needsDecision));
  return {
    ...(mayRepeat && {
      commands: choice("Finished commands that cannot be reused", RUN_AGAIN, KEEP_RESULTS),
    }),
    ...(plan?.leftOver.length && { leftOver: choice("Left-over edits", UNDO, KEEP_EDITS) }),
  };
}

export const paragraphs = (...texts: (string | undefined)[]) =>
  texts.flatMap((text) => text?.trimEnd() || []).join("\n\n");
