/* zcode-workflow
description: Draft a plan, and revise it until a critic has no objection.
whenToUse: Before a change that is costly to get wrong. It edits nothing.
args:
  goal:
    type: string
    required: true
*/

interface Plan {
  /** @minItems 1 */
  steps: {
    /** One change that can be tested alone. */
    change: string;
    files: string[];
  }[];
  risks: string[];
}

type Verdict = { approved: true } | { approved: false; objections: string[] };

const MAX_ROUNDS = 3;

// Both are made once, so the planner remembers what it tried and the critic what it objected to.
const planner = agent("Planner", { system: "You plan changes to this repository.", readOnly: true });
const critic = agent("Critic", { system: "You read the code for what would break a plan.", readOnly: true });

phase("Draft");
const draft = () => planner.ask<Plan>(`Plan this change: ${args.goal}`);
// Nothing can follow without a draft, so it gets a second try.
let plan = await draft().then(undefined, draft);

let objections: string[] = [];
const notCovered: string[] = [];
try {
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    phase("Critique");
    const verdict = await critic.ask<Verdict>(`Would this plan work?\n${JSON.stringify(plan)}`);
    objections = verdict.approved ? [] : verdict.objections;
    if (verdict.approved || round === MAX_ROUNDS) break;

    phase("Revise");
    plan = await planner.ask<Plan>(`Revise the plan to meet these objections:\n${objections.join("\n")}`);
  }
} catch (error) {
  notCovered.push(`The plan was not reviewed to the end: ${error}`);
}

const describe = (step: Plan["steps"][number]) => `1. ${step.change} (${step.files.join(", ")})`;
const section = (title: string, items: string[]) =>
  items.length > 0 ? [`\n## ${title}\n`, ...items.map((item) => `- ${item}`)] : [];
const text = [
  ...plan.steps.map(describe),
  ...section("Risks", plan.risks),
  ...section("Unresolved", objections),
  ...section("Not covered", notCovered),
];
await artifact.markdown("plan", text.join("\n"), { title: "Plan", primary: true });

return { approved: objections.length + notCovered.length === 0, plan, notCovered };
