import { ESCALATE } from "../conversation/turn";
import { defineTool } from "./tool";

const MAX_QUESTIONS = 3;
const NOBODY_THERE =
  "This run is unattended, so nobody will answer. Do not ask again. Use your judgement, and say what you assumed or what blocks you.";

export const escalate = defineTool<{ question: string; context?: string; suggestions?: string[] }>({
  name: ESCALATE,
  description:
    "Asks the user, and waits for the answer. Only for what blocks you: instructions that contradict each other, " +
    `a check that cannot pass, a fact that only they know. At most ${MAX_QUESTIONS} times in a task.`,
  properties: {
    question: { type: "string", minLength: 1 },
    context: { type: "string", description: "What they need to know in order to answer." },
    suggestions: {
      type: "array",
      items: { type: "string" },
      description: "Likely answers, for them to pick from.",
    },
  },
  required: ["question"],
  async run({ question, context, suggestions }, { active, turn, questions, deps }) {
    if (deps.unattended) return NOBODY_THERE;
    if (turn.questionsAsked >= MAX_QUESTIONS) {
      throw new Error(
        `Refused (budget_exhausted): you have asked your ${MAX_QUESTIONS} questions for this task. Use your judgement, and say what you assumed.`,
      );
    }
    return `The user answered: ${await questions.ask(active, turn.questionsAsked, { question, context, suggestions })}`;
  },
});
