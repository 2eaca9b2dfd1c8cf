import fs from "node:fs";
import { type Reply, say, type SeenRequest, submit } from "../support/modelServer";
import { type Dwf, project } from "../support/project";

const ROLES = {
  clarifier: "You are the clarifier",
  analyst: "You are the analyst",
  architect: "You are the architect",
  environment: "You are the environment engineer",
  writer: "You are the instruction writer",
  worker: "You are a worker",
  planner: "You are a planner",
  critic: "You are the critic",
};
export type Role = keyof typeof ROLES;

export interface Turn extends SeenRequest {
  role: Role;
  /** A worker's task or a planner's collection; otherwise the role. */
  id: string;
  /** The newest instructions. */
  prompt: string;
  /** Counts the requests with this id, from 1. */
  nth: number;
}
export type Team = Partial<Record<Role, (turn: Turn) => Reply | Promise<Reply>>>;

export const task = (id: string, dependsOn: string[] = [], collection?: string) => ({
  id,
  title: `Title of ${id}`,
  description: `Description of ${id}`,
  dependsOn,
  collection,
});
export const graph = (tasks: ReturnType<typeof task>[], collections: string[] = []) =>
  submit({
    design: "The design.",
    tasks,
    collections: collections.map((id) => ({ id, goal: `Explore ${id}` })),
  });
export const reading = (confidence: number, questions: string[] = []) =>
  submit({
    goal: "The goal.",
    acceptanceCriteria: ["The criterion."],
    assumptions: [],
    confidence,
    questions: questions.map((question) => ({ question, suggestions: ["One", "Two"] })),
  });
export const done = (summary = "Made it.") => submit({ outcome: "done", summary });
export const failed = (summary = "It broke.") => submit({ outcome: "failed", summary });
export const expand = (tasks: ReturnType<typeof task>[], exhausted = false) => submit({ tasks, exhausted });
export const pass = () => submit({ verdict: "pass", summary: "All is well.", reopen: [] });
export const reject = (...ids: string[]) =>
  submit({
    verdict: "fail",
    summary: "It is wrong.",
    reopen: ids.map((id) => ({ id, reason: `Mend ${id}.` })),
  });

const USUAL: Required<Team> = {
  clarifier: () => reading(0.9),
  analyst: () => say("The analysis."),
  architect: () => graph([task("a")]),
  environment: () => say("The environment."),
  writer: ({ prompt }) =>
    submit({
      tasks: [...prompt.matchAll(/^- (\S+): Title/gm)].map(([, id]) => ({
        id,
        instructions: `Steps for ${id}`,
      })),
    }),
  worker: ({ id }) => done(`Result of ${id}.`),
  planner: () => expand([], true),
  critic: pass,
};

/** A project whose scripted model plays every role, in the usual way unless `team` says otherwise. */
export async function expertProject(team: Team = {}, files: Record<string, string> = {}) {
  const turns: Turn[] = [];
  const counts = new Map<string, number>();
  const p = await project(files, (request) => {
    const { messages } = request.body;
    const role = (Object.keys(ROLES) as Role[]).find((each) => messages[0].content!.includes(ROLES[each]))!;
    const id = /^# Your (?:task|collection), ([\w.-]+)/m.exec(request.text)?.[1] ?? role;
    const nth = (counts.get(id) ?? 0) + 1;
    counts.set(id, nth);
    const turn = {
      ...request,
      role,
      id,
      nth,
      prompt: messages.findLast((each) => each.role === "user")!.content!,
    };
    turns.push(turn);
    return (team[role] ?? USUAL[role])(turn);
  });

  const begin = (args: Record<string, number> = {}, ...flags: string[]) => {
    const pairs = Object.entries(args).flatMap(([name, value]) => ["--arg", `${name}=${value}`]);
    return p.start("expert", "add uptime", "--yes", "--json", ...pairs, ...flags);
  };
  const answered = new Set<string>();
  const nextQuestion = (run: Dwf) =>
    run.event("escalation-raised", ({ questionId }) => !answered.has(questionId));
  const of = (role: Role) => turns.filter((turn) => turn.role === role);

  return {
    ...p,
    turns,
    of,
    /** The task of each request that a worker made. */
    worked: () => of("worker").map(({ id }) => id),
    begin,
    finish: (...args: Parameters<typeof begin>) => begin(...args).ended,
    nextQuestion,
    async answer(run: Dwf, text: string) {
      const question = await nextQuestion(run);
      answered.add(question.questionId);
      const { code, stderr } = await p.dwf("answer", question.questionId, text);
      if (code !== 0) throw new Error(stderr);
      return question;
    },
    /** The latest version. */
    async artifact(run: Dwf, id: string) {
      const { artifacts } = await p.show(run.runId);
      return fs.readFileSync(artifacts.findLast((each: { id: string }) => each.id === id).path, "utf8");
    },
  };
}

/** The statuses that the task graph showed for one node, without repeats. */
export function statuses(run: Dwf, id: string): string[] {
  return run
    .all("report")
    .map(({ item }) => item as { id: string; status: string })
    .filter((item) => item.id === id)
    .map(({ status }) => status)
    .filter((status, index, all) => status !== all[index - 1]);
}

export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}
