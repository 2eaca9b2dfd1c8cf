import { Declined, type Person } from "../app/person";
import { Refusal } from "../protocol/errors";
import { describePlan } from "./plan";
import type { CommandFlags, RunFlags } from "./settings";
import { hasKeyboard, labelled, plain, print, printAside, prompt } from "./terminal";

async function requireYes(question: string, flag: string): Promise<void> {
  if (!hasKeyboard())
    throw new Refusal(`${question} There is no terminal to ask on. Pass ${flag} to approve.`);
  if (!/^y(es)?$/i.test((await prompt(`${plain(question)} [y/N] `)) ?? "")) throw new Declined();
}

/** Shows what a run will do and gets the user's yes. With `--json`, stdout is kept for events. */
export async function approveRun(plan: string, question: string, { json, yes }: RunFlags): Promise<void> {
  if (!json) print(plan);
  else if (!yes) printAside(plan);
  if (!yes) await requireYes(question, "--yes");
}

export function terminalPerson(flags: RunFlags & CommandFlags): Person {
  return {
    async confirm({ topic, question, items = [], detail, launch }) {
      const facts = [...items.map((item) => `  ${item}`), detail];
      // `--yes` alone never repeats a command.
      if (topic === "repeatCommands" && !flags.rerunCommands) {
        printAside(plain([question, ...facts].join("\n")));
        await requireYes("Run it again?", "--rerun-commands");
      }
      if (launch) return approveRun(describePlan(launch, flags), "Resume it?", flags);
      if (flags.yes) return;
      printAside(plain(facts.join("\n")));
      await requireYes(question, "--yes");
    },
    async approveCode({ addition, commands }) {
      const code = addition ? [addition.code.trim()] : [];
      // A snippet's stdout is kept for its result.
      (addition ? print : printAside)(
        labelled([
          ["Code", code],
          [addition ? "New commands" : "Commands", commands.length > 0 ? commands : ["none"]],
        ]),
      );
      // With nobody to ask, naming the file is the approval, unless its code would run something new.
      if (!flags.yes && (commands.length > 0 || hasKeyboard()))
        await requireYes("Go on with this code?", "--yes");
    },
  };
}
