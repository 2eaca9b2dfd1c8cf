import { serve } from "../../mcp/server";
import { withChanges } from "../../protocol/settings";
import { commandFor } from "../commandFor";
import { describePlan } from "../plan";
import { openProject } from "../project";
import { describeAmendPlan } from "../reusePlan";
import { defaultSettings, type RunFlags, settingsFrom } from "../settings";
import { EXIT, plain } from "../terminal";

/** The flags are the defaults of the runs that agents start. */
export async function mcp(given: RunFlags): Promise<number> {
  const flags = { ...given, detach: true };
  const project = openProject(flags);
  await serve({
    project: {
      ...project,
      defaultSettings: () => Promise.resolve(withChanges(defaultSettings(), settingsFrom(flags))),
      // Stdout is the protocol's.
      follow: (begin) => begin(() => {}),
    },
    yes: flags.yes === true,
    describeLaunch: (launch, warnings) => describePlan(launch, flags, warnings),
    describeAmendPlan,
    commandFor: (launch, source) => commandFor(launch, source, flags),
    plain,
  });
  await project.runs.close();
  return EXIT.ok;
}
