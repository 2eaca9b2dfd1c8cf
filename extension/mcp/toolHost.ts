import fs from "node:fs/promises";
import path from "node:path";
import { refuseProblems } from "../app/checkSettings";
import type { Project } from "../app/project";
import { planOf, propose, start, withdraw } from "../app/proposals";
import { compileOrRefuse } from "../app/scripts/compile";
import { readSource } from "../app/scripts/sourceFile";
import type { RunOffer, ToolHost } from "../app/tools/tool";
import { Refusal } from "../protocol/errors";
import type { AmendPlan } from "../protocol/reuse";
import type { RunState } from "../protocol/state/runState";
import type { Launch } from "../runs/api";
import { UNCHANGED_REFUSAL } from "../wording/reuse";
import { Approval, type ApprovalSetup, paragraphs } from "./approval";
import type { AskUser } from "./pausingCall";

export interface HostSetup extends Omit<ApprovalSetup, "askUser"> {
  /** Its runs must be detached, since a client ends its servers when it likes. */
  project: Project;
  describeAmendPlan(plan: AmendPlan): Promise<string>;
  /** How the user can start it themselves. */
  commandFor(launch: Launch, source: { file?: string; amends?: RunState }): string;
}

/** The host for one tool call, whose questions go to that call's client. */
export function toolHostFor(setup: HostSetup, askUser: AskUser | undefined): ToolHost {
  const person = new Approval({ ...setup, askUser });
  const project = { ...setup.project, person, name: path.basename(setup.project.workspace) };

  async function offerRun(_: Project, { file, amends: amended, name, ...terms }: RunOffer): Promise<string> {
    const amends = amended ? (await project.runs.load(amended, "brief")).state : undefined;
    const origin = amends?.origin;
    const scriptPath = file ?? origin?.scriptPath;
    const script = file ? await compileOrRefuse(project, { file, source: readSource(file) }) : origin!.script;
    const request = { ...terms, name: name ?? origin!.name, scriptPath, script, amends };
    const { id, launch, problems, warnings } = await propose(project, request);
    try {
      refuseProblems(problems);
      const plan = amends && ((await planOf(id, setup.yes)) as AmendPlan);
      if (plan?.unchanged) throw new Refusal(UNCHANGED_REFUSAL);
      const shownPath = file && path.relative(project.workspace, file);
      const message = paragraphs(
        amends ? "Amend this workflow?" : "Run this workflow?",
        setup.describeLaunch(launch, warnings) + (plan ? await setup.describeAmendPlan(plan) : ""),
        shownPath && `Its script is ${shownPath}.`,
      );
      const command = setup.commandFor(launch, { file, amends });
      return (await start(id, await person.approveRun(message, command, plan))).runId;
    } finally {
      withdraw(id);
    }
  }

  return {
    projects: () => Promise.resolve([project]),
    projectOf: () => Promise.resolve(project),
    files: { read: readSource, write: (file, source) => fs.writeFile(file, source) },
    offerRun,
    isSilent: true,
  };
}
