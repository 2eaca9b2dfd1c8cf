/* zcode-workflow
description: Take a coding task from one sentence to a reviewed change.
whenToUse: For work that should be planned and reviewed. A change that is one task skips the planning.
args:
  task:
    type: string
    description: What to build or change.
    required: true
  confidenceThreshold:
    type: number
    description: You are asked questions while the clarifier is less sure than this, from 0 to 1.
    default: 0.8
    advanced: true
  minClarifyRounds:
    type: number
    description: The fewest readings of the task. You are asked between readings, so 2 always asks.
    default: 1
    advanced: true
  maxClarifyRounds:
    type: number
    description: The most readings of the task. 1 never asks.
    default: 3
    advanced: true
  maxConcurrentTasks:
    type: number
    description: How many tasks are worked on at once.
    default: 2
    advanced: true
  maxToolRounds:
    type: number
    description: Rounds of tool calls in one try at a task. The worker must then say how far it got.
    default: 30
    advanced: true
  maxAttempts:
    type: number
    description: Tries at a task before you are asked what to do, and tries at a sound task graph.
    default: 3
    advanced: true
  maxConsecutiveErrors:
    type: number
    description: Failures in a row that pause the work, or that end a collection's planning.
    default: 3
    advanced: true
  frontierTarget:
    type: number
    description: How many unfinished tasks a planner keeps in its collection.
    default: 3
    advanced: true
  maxPlannerRuns:
    type: number
    description: How often each collection's planner may be asked.
    default: 10
    advanced: true
  maxCriticRounds:
    type: number
    description: The most reviews. Work is redone between them.
    default: 3
    advanced: true
  maxReopens:
    type: number
    description: How often the critic may reopen one task.
    default: 2
    advanced: true
*/

// To adapt this workflow, start with its first four sections: the team, the limits, the state and the phases.
// The phases call the sections that follow them, one for each phase, in order. Each of those holds its
// subagent's prompt and the type of its answer. A JSDoc comment in such a type is part of the prompt.
// The last three sections are helpers that ask no model: the task graph, text for prompts, and Markdown.
//
// Words used throughout:
//   task        one change, made by a fresh worker once the tasks that it depends on are done
//   collection  a group of tasks that is not known in advance: its planner adds more as results come in
//   worktree    a private copy of the workspace, in which one task is made and tested before it is merged
//   briefing    what the first four phases found, which opens every later prompt

// ---- The team

type Role = "clarifier" | "analyst" | "architect" | "engineer" | "writer" | "worker" | "planner" | "critic";

// Give any of them a `model` of its own.
const team: Record<Role, AgentPersona> = {
  clarifier: readOnly("You are the clarifier."),
  analyst: readOnly("You are the analyst."),
  architect: readOnly("You are the architect."),
  engineer: { system: "You are the environment engineer. Leave the task itself to others." },
  writer: readOnly("You are the instruction writer."),
  worker: {
    system:
      "You are a worker. Make the change that your task describes, check it, and leave other tasks alone.",
    maxRounds: wholeNumberArg("maxToolRounds", 1),
  },
  planner: readOnly("You are a planner, who finds the next tasks towards one goal."),
  critic: readOnly("You are the critic. Judge by the code and by checks, not by claims."),
};

function readOnly(role: string): AgentPersona {
  return { system: `${role} Read the project as needed, but change nothing.`, readOnly: true };
}

// ---- The limits

const request = String(args.task).trim();
if (request === "") throw new Error("The task is blank. Say what to build or change.");

const confidenceThreshold = Number(args.confidenceThreshold);
if (confidenceThreshold < 0 || confidenceThreshold > 1) {
  throw new Error(`confidenceThreshold must be from 0 to 1, not ${confidenceThreshold}.`);
}
const maxClarifyRounds = wholeNumberArg("maxClarifyRounds", 1);
const minClarifyRounds = wholeNumberArg("minClarifyRounds", 1, maxClarifyRounds);
const maxConcurrentTasks = wholeNumberArg("maxConcurrentTasks", 1);
const maxAttempts = wholeNumberArg("maxAttempts", 1);
const maxConsecutiveErrors = wholeNumberArg("maxConsecutiveErrors", 1);
const frontierTarget = wholeNumberArg("frontierTarget", 1);
const maxPlannerRuns = wholeNumberArg("maxPlannerRuns", 0);
// Each round publishes a version of two artifacts, and an artifact may have 16.
const maxCriticRounds = wholeNumberArg("maxCriticRounds", 1, 16);
const maxReopens = wholeNumberArg("maxReopens", 0);

/** How often one attempt goes back to its worker, for failing tests or for a conflict. */
const MAX_REPAIRS = 3;

// These keep a prompt the same size however large the graph is.
const TASKS_PER_WRITER = 20;
const TASKS_PER_CRITIC = 40;
const LISTED_ITEMS = 40;
const NOTES_PER_WORKER = 8;
const ATTACHED_FILES = 8;
const TEST_OUTPUT_BYTES = 4000;
const TITLE_LENGTH = 80;
const SUMMARY_LENGTH = 1000;
const DIFF_LENGTH = 40_000;
const DOCUMENT_LENGTH = 24_000;

function wholeNumberArg(name: string, least: number, most = Infinity): number {
  const value = Number(args[name]);
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  const range = most === Infinity ? `${least} or more` : `from ${least} to ${most}`;
  throw new Error(`${name} must be a whole number, ${range}, not ${value}.`);
}

// ---- The run's state

/** What earlier phases found. It opens every later prompt, so a provider can cache it. */
let briefing = `# The user's request\n\n${request}\n\n`;

const tasks = new Map<string, Task>();
const collections = new Map<string, Collection>();
/** For the id of a task or collection: the tasks that wait for it. */
const dependants = new Map<string, Task[]>();
/** Tasks outside any collection that can start. */
const ready = new Set<Task>();
/** Tasks whose last attempt failed. */
const failing = new Set<Task>();
let failuresInARow = 0;
/** Sent with each worker's task, which spares the request that would read them. */
let filesForWorkers: string[] = [];
/** The files that say which tests the project has. Empty if they cannot be the judge of a task. */
let testMarkers: string[] = [];
/** Where the workspace as a whole is tested. It starts afresh after each discard. */
let wholeProject: Worktree | undefined;

artifact.graph("tasks", {
  title: "Task graph",
  key: "id",
  dependsOn: "dependsOn",
  status: "status",
  label: "title",
  group: "collection",
});

// ---- The eight phases

phase("Clarify");
const clarification = await clarify();

if (clarification.size === "several tasks") {
  phase("Task analysis");
  await analyse();

  phase("Architecture");
  await designAndSplit();

  phase("Environment");
  await setUpEnvironment();
  await findTests();

  phase("Instructions");
  await writeInstructions();
} else {
  addOnlyTask(clarification);
  await findTests();
}

const untrackedAtStart = await git.status().then(
  ({ untracked }) => untracked,
  (): string[] => [],
);
const reviewRounds: Section[] = [];
let objections: string[] = [];
for (let round = 1; round <= maxCriticRounds; round++) {
  phase("Execution");
  await execute();

  phase("Final critic");
  const reviews = await review(round);
  objections = reviews.filter(isFailure).map(({ summary }) => summary);
  const needsAnotherRound = await actOnReviews(reviews, round);
  if (!needsAnotherRound) break;
}

phase("Report");
return await writeReport();

// ---- Clarify

interface Clarification {
  /** What is to be achieved, in a few sentences. */
  goal: string;
  /** Checks that will show the goal is met. */
  acceptanceCriteria: string[];
  /** What you take for granted where the user has not said. */
  assumptions: string[];
  /**
   * How sure you are that this is what the user wants.
   * @minimum 0
   * @maximum 1
   */
  confidence: number;
  /**
   * Only what the code cannot tell you and would change the work.
   * @maxItems 4
   */
  questions: { question: string; suggestions: string[] }[];
  /**
   * "one task" if one worker can make and check the change in one go, with no design to settle first.
   * @default "several tasks"
   */
  size: "several tasks" | "one task";
  /**
   * For one task: the few existing files that its worker must see first. They will be sent with the task.
   * @default []
   */
  files: string[];
}

/** A change that is one task needs no plan: the goal is its description. */
function addOnlyTask({ goal, files }: Clarification): void {
  log("This is one task, so it goes straight to a worker.");
  const description = "Make the whole change that is described above, with its tests.";
  addTasks([{ id: "change", title: shorten(goal, TITLE_LENGTH), description, dependsOn: [] }]);
  filesForWorkers = files.slice(0, ATTACHED_FILES);
}

async function clarify(): Promise<Clarification> {
  const clarifier = agent("clarifier", team.clarifier);
  const answers: string[] = [];
  let prompt = `${briefing}Work out what the user wants, and how to tell when it is done. Read only as much as that takes.`;
  let size: Clarification["size"] = "one task";
  for (let round = 1; ; round++) {
    const reading = await clarifier.ask<Clarification>(prompt);
    // If any reading took it for several tasks, it is planned. A rehearsal's first sample does.
    if (reading.size === "several tasks") size = reading.size;
    const isSure = reading.confidence >= confidenceThreshold && round >= minClarifyRounds;
    if (isSure || round === maxClarifyRounds) {
      await recordGoal(reading, answers);
      return { ...reading, size };
    }
    const replies = await askUserToClarify(reading);
    answers.push(...replies);
    prompt = `The user replied:\n${bullets(replies)}\n\nRevise your reading of the task.`;
  }
}

function askUserToClarify({ goal, questions }: Clarification): Promise<string[]> {
  const confirmation = { question: "Is this what you want? If not, say what differs.", suggestions: ["Yes"] };
  return Promise.all(
    (questions.length > 0 ? questions : [confirmation]).map(async ({ question, suggestions }) => {
      const answer = await askUser(question, { context: goal, suggestions });
      return `${question} Answer: ${answer}`;
    }),
  );
}

async function recordGoal(reading: Clarification, answers: string[]): Promise<void> {
  const { goal, acceptanceCriteria, assumptions, confidence } = reading;
  addToBriefing(
    "Goal",
    paragraphs([goal, titled("Acceptance criteria", acceptanceCriteria), titled("Assumptions", assumptions)]),
  );
  if (answers.length > 0) addToBriefing("The user's answers", bullets(answers));
  const document = markdownPage("Clarification", [
    ["Request", escapeParagraphs(request)],
    ["Goal", escapeLine(goal)],
    ["Acceptance criteria", markdownList(acceptanceCriteria)],
    ["Assumptions", markdownList(assumptions)],
    ["Your answers", markdownList(answers)],
    ["Confidence", `${confidence}, against a threshold of ${confidenceThreshold}.`],
  ]);
  await artifact.markdown("01-clarify", document, { title: "Clarification" });
}

// ---- Task analysis

async function analyse(): Promise<void> {
  const findings = await agent("analyst", team.analyst).ask(
    `${briefing}Find the code that this affects, the risks, and the tests or commands that can check it. ` +
      `Answer in one page of Markdown, with exact paths.`,
  );
  addToBriefing("Task analysis", findings);
  const document = markdownPage("Task analysis", [["Findings", findings]]);
  await artifact.markdown("02-task-analysis", document, { title: "Task analysis" });
}

// ---- Architecture

interface TaskSpec {
  /** @pattern ^[A-Za-z0-9_.-]{1,60}$ */
  id: string;
  title: string;
  /** What to change and where, for someone who sees no other task. */
  description: string;
  /** The ids of the tasks or collections that must be finished first. */
  dependsOn: string[];
}

interface PlacedTaskSpec extends TaskSpec {
  /** The id of its collection, if it has one. */
  collection?: string;
}

interface CollectionSpec {
  /** @pattern ^[A-Za-z0-9_.-]{1,40}$ */
  id: string;
  /** What to explore, and how to tell that nothing is left. */
  goal: string;
}

interface Architecture {
  /** The design that all tasks share: parts, interfaces and conventions. Do not list the tasks here. */
  design: string;
  /**
   * @minItems 1
   * @maxItems 2000
   */
  tasks: PlacedTaskSpec[];
  /**
   * Usually empty. Work whose extent shows only by doing it: a planner will add tasks to it.
   * @maxItems 20
   */
  collections: CollectionSpec[];
}

async function designAndSplit(): Promise<void> {
  const architecture = await askForSoundGraph();
  addToBriefing("Design", architecture.design);
  for (const spec of architecture.collections) addCollection(spec);
  addTasks(architecture.tasks);

  const title = "Architecture and decomposition";
  const rows = architecture.tasks.map((task) => [
    task.id,
    task.title,
    task.dependsOn.join(", "),
    task.collection ?? "",
  ]);
  const document = markdownPage(title, [
    ["Design", escapeParagraphs(architecture.design)],
    ["Collections", markdownList(architecture.collections.map(({ id, goal }) => `${id}: ${goal}`))],
    ["Tasks", markdownTable(["Task", "Title", "After", "Collection"], rows)],
  ]);
  await artifact.markdown("03-architecture-decompose", document, { title });
}

async function askForSoundGraph(): Promise<Architecture> {
  const architect = agent("architect", team.architect);
  let prompt =
    `${briefing}Design the change and divide it into tasks, tests included. Each task costs a subagent ` +
    `of its own, so use as few as the work allows. Tasks run side by side, each in a private ` +
    `copy of the workspace, and each is merged only if the tests pass with it, so it must leave them passing. ` +
    `Where two would edit the same lines, make one depend on the other.`;
  for (let attempt = 1; ; attempt++) {
    const proposal = await architect.ask<Architecture>(prompt);
    const problems = graphProblems(proposal.tasks, proposal.collections);
    if (problems === "") return proposal;
    if (attempt === maxAttempts) {
      throw verdictError(
        `The task graph is not sound. Amend the run with a higher maxAttempts to go on.\n${problems}`,
      );
    }
    log("The task graph goes back to the architect to be mended.");
    prompt = `That graph cannot run:\n${problems}\n\nSubmit all of it again, mended.`;
  }
}

// ---- Environment

async function setUpEnvironment(): Promise<void> {
  const findings = await agent("environment", team.engineer).ask(
    `${briefing}Check that the tools and dependencies for this work are present, and set up what is missing. ` +
      `Answer in half a page of Markdown: the exact commands that build and test, what already fails, ` +
      `and what you could not run or set up.`,
  );
  addToBriefing("Environment", findings);
  const document = markdownPage("Environment", [["Findings", findings]]);
  await artifact.markdown("04-env-setup", document, { title: "Environment" });
}

/** Tests that already fail cannot tell a good task from a bad one. */
async function findTests(): Promise<void> {
  testMarkers = await files.glob("{package.json,Cargo.toml,go.mod,pyproject.toml,pytest.ini}");
  if ((await testWholeProject()) === undefined) return;
  log("The tests fail before any change, so only the workers and the critic will judge the tasks.");
  testMarkers = [];
}

async function testWholeProject(): Promise<string | undefined> {
  if (testMarkers.length === 0) return undefined;
  wholeProject ??= worktree("The whole project");
  const failure = await testFailureIn(wholeProject);
  await wholeProject.discard();
  return failure;
}

/** Undefined if the project's tests pass there, or if it has none. */
async function testFailureIn(tree: Worktree): Promise<string | undefined> {
  const options = { output: { tail: TEST_OUTPUT_BYTES }, timeoutMs: 900_000, repeatable: true };
  const start = () => {
    if (testMarkers.includes("package.json")) return tree.run("npm", ["test"], options);
    if (testMarkers.includes("Cargo.toml")) return tree.run("cargo", ["test"], options);
    if (testMarkers.includes("go.mod")) return tree.run("go", ["test", "./..."], options);
    return tree.run("pytest", [], options);
  };
  if (testMarkers.length === 0) return undefined;
  try {
    const { exitCode, stdout, stderr } = await start();
    return exitCode === 0 ? undefined : paragraphs([stdout, stderr, `Exit code ${exitCode}.`]);
  } catch (error) {
    return messageOf(error);
  }
}

// ---- Instructions

interface Instructions {
  tasks: { id: string; instructions: string }[];
}

async function writeInstructions(): Promise<void> {
  const all = [...tasks.values()];
  await Promise.all(batches(all, TASKS_PER_WRITER).map(instructBatch));
  const sections = all.map((task): Section => [
    escapeLine(`${task.id}: ${task.title}`),
    escapeParagraphs(task.instructions || task.description),
  ]);
  await artifact.markdown("05-meta-prompt", markdownPage("Instructions", sections), {
    title: "Instructions for each task",
  });
}

/** A task that gets none still has its description to go by. */
async function instructBatch(batch: Task[], index: number): Promise<void> {
  const items = batch.map(({ id, title, description, dependsOn }) => {
    const after = firstFew(dependsOn).join(", ") || "nothing";
    return `${id}: ${title}. ${description} (after: ${after})`;
  });
  const writer = agent(`writer ${index + 1}`, team.writer);
  try {
    const written = await writer.ask<Instructions>(
      `${briefing}Write brief instructions for each of these tasks: the files to touch, the steps, and how to ` +
        `check the result. Its worker will also see all of the above and its description.\n\n${bullets(items)}`,
    );
    const byId = new Map(written.tasks.map(({ id, instructions }) => [id, instructions]));
    for (const task of batch) task.instructions = byId.get(task.id) ?? "";
  } catch (error) {
    log(`Some tasks go without instructions, as their writer failed: ${messageOf(error)}`);
  }
}

// ---- Execution

interface WorkResult {
  /** "done" only if the change is made and no check that you ran on it fails. */
  outcome: "done" | "failed";
  /** In a few sentences: what you changed and how you checked it, or what stopped you. */
  summary: string;
}

/** Ends when every task is done or skipped and every collection is exhausted. */
async function execute(): Promise<void> {
  // What is in flight, by id. Each promise gives its own id, so that a race says which one ended.
  const workers = new Map<string, Promise<string>>();
  const planners = new Map<string, Promise<string>>();
  const rotation = [...collections.values()];
  for (;;) {
    const idle = [...collections.values()].filter(({ id }) => !planners.has(id));
    for (const collection of idle) closeIfDone(collection);

    // Start all that can start. Planners do not count against maxConcurrentTasks.
    while (!isPaused() && workers.size < maxConcurrentTasks) {
      const task = takeReadyTask(rotation);
      if (!task) break;
      workers.set(task.id, attemptTask(task));
    }
    for (const collection of idle) {
      if (!isPaused() && needsPlanner(collection)) planners.set(collection.id, planMoreTasks(collection));
    }

    // Wait for one to end. With nothing in flight, either failures block the rest or all is done.
    if (workers.size + planners.size > 0) {
      const id = await Promise.race([...workers.values(), ...planners.values()]);
      workers.delete(id);
      planners.delete(id);
    } else if (failing.size > 0) await askAboutFailures();
    else break;
  }
  await artifact.markdown("06-exec", markdownPage("Execution", progressTables()), { title: "Execution" });
}

/** After too many failures in a row nothing new starts, until the user has said what to do. */
function isPaused(): boolean {
  return failuresInARow >= maxConsecutiveErrors;
}

/** Tasks outside collections go first. Then the collections take turns. */
function takeReadyTask(rotation: Collection[]): Task | undefined {
  if (ready.size > 0) return takeFirst(ready);
  const next = rotation.find((collection) => collection.ready.size > 0);
  if (!next) return undefined;
  rotation.splice(rotation.indexOf(next), 1);
  rotation.push(next);
  return takeFirst(next.ready);
}

function takeFirst(queue: Set<Task>): Task {
  const [task] = queue;
  queue.delete(task);
  return task;
}

async function attemptTask(task: Task): Promise<string> {
  setStatus(task, "running");
  task.attempts++;
  task.attemptsLeft--;
  const result = await askWorker(task);
  task.summary = shorten(result.summary, SUMMARY_LENGTH);
  if (result.outcome === "done") markDone(task);
  else markFailed(task);
  return task.id;
}

function markDone(task: Task): void {
  // A success that was already in flight does not lift a pause.
  if (!isPaused()) failuresInARow = 0;
  failing.delete(task);
  setStatus(task, "done");
  unblockDependants(task.id);
}

function markFailed(task: Task): void {
  log(`${task.id} failed: ${task.summary}`);
  failuresInARow++;
  failing.add(task);
  task.notes.push(`An attempt failed: ${task.summary}`);
  setStatus(task, task.attemptsLeft > 0 ? "pending" : "failed");
  if (task.attemptsLeft > 0) readyQueueOf(task).add(task);
}

/** Each attempt has a fresh subagent, so that it does not inherit a wrong turn. */
async function askWorker(task: Task): Promise<WorkResult> {
  const prerequisites = task.dependsOn.flatMap((id) => collections.get(id)?.taskIds ?? [id]);
  const prompt = paragraphs([
    `${briefing}# Your task, ${task.id}: ${task.title}\n\n${task.description}`,
    task.instructions,
    titled("It builds on", firstFew(prerequisites.map(outcomeOf))),
    titled("Earlier edits for this task may still be in place", task.notes.slice(-NOTES_PER_WORKER)),
  ]);
  const again = task.attempts > 1 ? `, attempt ${task.attempts}` : "";
  const tree = (task.tree ??= worktree(task.id));
  const persona: AgentPersona = { ...team.worker, ...(task.model && { model: task.model }), worktree: tree };
  const worker = agent(`worker ${task.id}${again}`, persona);
  try {
    let result = await worker.ask<WorkResult>(prompt, { files: filesForWorkers });
    for (let repairs = 0; result.outcome === "done"; repairs++) {
      const obstacle = await testAndMerge(tree);
      if (!obstacle) break;
      if (repairs === MAX_REPAIRS) return { outcome: "failed", summary: `It was not merged. ${obstacle}` };
      result = await worker.ask<WorkResult>(obstacle, { files: [] });
    }
    return result;
  } catch (error) {
    // The user stopped this ask, and would not want it to start again by itself.
    if ((error as { code?: string }).code === "Cancelled") task.attemptsLeft = 0;
    return { outcome: "failed", summary: messageOf(error) };
  }
}

/** Resolves to what stands in the way of the merge, if anything does. */
async function testAndMerge(tree: Worktree): Promise<string | undefined> {
  if ((await tree.changedFiles()).length === 0) return void (await tree.discard());
  const failure = await testFailureIn(tree);
  if (failure) return `The tests fail with your change. Fix the cause.\n\n${failure}`;
  const { merged, conflicts } = await tree.merge();
  if (merged) return undefined;
  return `Others have changed ${firstFew(conflicts).join(", ")}. Resolve the conflicts, keeping both changes.`;
}

/** Asks what to do about the tasks that failed. After a stop, a resumed run asks again. */
async function askAboutFailures(): Promise<void> {
  const stuck = [...failing];
  const cause = isPaused() ? `${failuresInARow} attempts failed in a row` : "Nothing else can go on";
  const suggestions = ["Retry", "Retry on another model", "Skip", "Stop"];
  const question = `${cause}. What should happen to ${firstFew(stuck.map(({ id }) => id)).join(", ")}?`;
  const context =
    `${bullets(firstFew(stuck.map(({ id, summary }) => `${id}: ${summary}`)))}\n` +
    `Skip also skips the tasks that depend on these. Any other answer retries, and is passed on as advice.`;
  const answer = await askUser(question, { suggestions, context });
  const words = answer.trim().toLowerCase().replace(/[.!]$/, "");
  const choice = suggestions.find((each, index) => words === each.toLowerCase() || words === `${index + 1}`);
  if (choice === "Stop") return stopRun("You stopped the run after a failure. Resume it to choose again.");

  failuresInARow = 0;
  if (choice === "Skip") return skipWithDependants(stuck);
  const model = choice === "Retry on another model" ? await askModel("Retry on which model?") : undefined;
  for (const task of stuck) {
    task.model = model ?? task.model;
    if (!choice) task.notes.push(`The user advises: ${answer}`);
  }
  schedule(stuck);
}

// ---- Execution: collections, which grow by a planner

interface Expansion {
  /** @maxItems 50 */
  tasks: TaskSpec[];
  /** True if the goal needs nothing beyond these tasks and the earlier ones. */
  exhausted: boolean;
}

function needsPlanner({ closedBecause, rejection, unfinished, newlyEnded }: Collection): boolean {
  if (closedBecause) return false;
  // With nothing new to look at, it would only repeat itself.
  return (
    rejection !== undefined ||
    unfinished.size === 0 ||
    (unfinished.size < frontierTarget && newlyEnded.length > 0)
  );
}

async function planMoreTasks(collection: Collection): Promise<string> {
  const { id } = collection;
  try {
    const { tasks: proposed, exhausted } = await askPlanner(collection);
    const specs = proposed.map((spec) => ({ ...spec, collection: id }));
    const problems = graphProblems(specs, []);
    if (problems === "") acceptPlan(collection, specs, exhausted);
    else rejectPlan(collection, problems);
  } catch (error) {
    rejectPlan(collection, messageOf(error));
  }
  return id;
}

/** A collection keeps its planner, so each prompt after the first holds only what is new. */
async function askPlanner(collection: Collection): Promise<Expansion> {
  const { id, goal, unfinished, rejection } = collection;
  const ended = collection.newlyEnded.splice(0).map((task) => outcomeOf(task.id));
  const open = [...unfinished].map((task) => `${task.id}: ${task.title}`);
  const prompt = paragraphs([
    collection.plannerRuns === 0 && `${briefing}# Your collection, ${id}\n\n${goal}`,
    rejection && `Your last answer was turned down, and none of it was added:\n${rejection}`,
    titled("Newly ended", firstFew(ended)),
    titled("Still to finish", firstFew(open)),
    `Add up to ${Math.max(1, frontierTarget - unfinished.size)} more, if the goal needs them, with new ids that start with "${id}-".`,
  ]);
  collection.plannerRuns++;
  collection.planner ??= agent(`planner ${id}`, team.planner);
  return await collection.planner.ask<Expansion>(prompt);
}

function acceptPlan(collection: Collection, specs: PlacedTaskSpec[], exhausted: boolean): void {
  collection.rejection = undefined;
  collection.failedPlansInARow = 0;
  collection.emptyPlansInARow = specs.length > 0 ? 0 : collection.emptyPlansInARow + 1;
  if (specs.length > 0) addTasks(specs);
  if (exhausted) collection.closedBecause = "its planner found nothing more to do";
  setCollectionStatus(collection, specs.length > 0 && !exhausted ? "active" : "draining");
}

function rejectPlan(collection: Collection, why: string): void {
  log(`The planner of ${collection.id} failed: ${why}`);
  collection.rejection = why;
  collection.failedPlansInARow++;
}

/** A collection that will grow no more is draining, and exhausted once its last task ends. */
function closeIfDone(collection: Collection): void {
  const { unfinished, newlyEnded } = collection;
  if (collection.failedPlansInARow >= maxConsecutiveErrors) {
    collection.closedBecause ??= "its planner kept failing, so work may be missing";
  } else if (collection.emptyPlansInARow >= 2 && unfinished.size + newlyEnded.length === 0) {
    collection.closedBecause ??= "its planner twice added nothing";
  } else if (collection.plannerRuns >= maxPlannerRuns) {
    collection.closedBecause ??= "it reached maxPlannerRuns, so work may be missing";
  }
  if (!collection.closedBecause || collection.status === "exhausted") return;
  setCollectionStatus(collection, "draining");
  if (unfinished.size === 0) setCollectionStatus(collection, "exhausted");
}

// ---- Final critic

interface Review {
  verdict: "pass" | "fail";
  /** What you checked, what you could not check, and what you found. */
  summary: string;
  /** With "fail": the tasks to do again. Those that depend on them are redone too. */
  reopen: { id: string; reason: string }[];
}

/** A critic's review. `unjudged` marks the failing one that stands in for a critic who gave none. */
type Verdict = Review & { unjudged?: true };

function isFailure({ verdict }: Verdict): boolean {
  return verdict === "fail";
}

/** Each critic takes a batch of tasks. A batch that passed and has not changed is not paid for again. */
async function review(round: number): Promise<Verdict[]> {
  const parts = batches([...tasks.values()], TASKS_PER_CRITIC);
  const due = parts
    .map((batch, index) => ({ batch, number: index + 1, judgesWhole: index === parts.length - 1 }))
    .filter(({ batch, judgesWhole }) => judgesWhole || batch.some((task) => !task.passedReview));
  // Tasks that pass alone may still fail together.
  const change = { ...(await changeSoFar()), testFailure: await testWholeProject() };
  const reviews = await Promise.all(
    due.map(({ batch, number, judgesWhole }) =>
      askCritic(`critic ${round}.${number}`, batch, judgesWhole, change),
    ),
  );
  if (!change.testFailure) return reviews;
  const summary = `The tests fail with all tasks merged: ${shorten(change.testFailure, SUMMARY_LENGTH)}`;
  return [...reviews, { verdict: "fail", summary, reopen: [] }];
}

interface Change {
  /** For a prompt. Empty outside a git repository. */
  diff: string;
  newFiles: string[];
  testFailure?: string;
}

/** What a critic would otherwise spend its first requests on. */
async function changeSoFar(): Promise<Change> {
  try {
    const [whole, { untracked }] = await Promise.all([git.diff(), git.status()]);
    const rest =
      whole.length > DIFF_LENGTH ? "\n\nIt is cut short here. git_diff gives the rest, by path." : "";
    const diff = paragraphs([
      "# The uncommitted changes\n\nThe user's own may be among them.",
      (shorten(whole, DIFF_LENGTH) || "No tracked file has changed.") + rest,
      titled("Untracked files", firstFew(untracked)),
    ]);
    return { diff: `${diff}\n\n`, newFiles: untracked.filter((path) => !untrackedAtStart.includes(path)) };
  } catch {
    return { diff: "", newFiles: [] };
  }
}

async function askCritic(
  name: string,
  batch: Task[],
  judgesWhole: boolean,
  change: Change,
): Promise<Verdict> {
  const items = batch.map(
    ({ id, description }) => `${outcomeOf(id)}\n  It was to: ${shorten(description, SUMMARY_LENGTH)}`,
  );
  const history = batch.flatMap(({ id, notes }) => notes.slice(-1).map((note) => `${id}: ${note}`));
  const endings = [...collections.values()].map(({ id, closedBecause }) => `${id}: ${closedBecause}`);
  const prompt = paragraphs([
    `${briefing}${change.diff}# Tasks to review\n\n${bullets(items)}`,
    titled("Why some were tried again", history),
    change.testFailure &&
      `The tests fail with all tasks merged. Reopen those at fault.\n${change.testFailure}`,
    judgesWhole && titled("Why each collection of tasks ended", endings),
    judgesWhole
      ? "Review these tasks, then judge the whole change against every acceptance criterion. Run the tests if you may."
      : "Review only these tasks. Other critics have the rest.",
  ]);
  try {
    const files = change.newFiles.length <= ATTACHED_FILES ? change.newFiles : [];
    const result = await agent(name, team.critic).ask<Review>(prompt, { files });
    for (const task of batch) task.passedReview = result.verdict === "pass";
    return result;
  } catch (error) {
    // Work that nobody has judged has not passed.
    return {
      verdict: "fail",
      summary: `A critic gave no verdict: ${messageOf(error)}`,
      reopen: [],
      unjudged: true,
    };
  }
}

/** Reopens what the critics ask for, within the limits, and says whether another round is called for. */
async function actOnReviews(reviews: Verdict[], round: number): Promise<boolean> {
  const failures = reviews.filter(isFailure);
  const reasons = new Map(failures.flatMap(({ reopen }) => reopen).map(({ id, reason }) => [id, reason]));
  const reopened: Task[] = [];
  const decisions: string[] = [];
  for (const [id, reason] of reasons) {
    const task = tasks.get(id);
    const obstacle = whyNotReopened(task, round);
    decisions.push(
      obstacle ? `Did not reopen ${id}, as ${obstacle}: ${reason}` : `Reopened ${id}: ${reason}`,
    );
    if (!task || obstacle) continue;
    task.reopens++;
    task.notes.push(`The critic reopened it: ${shorten(reason, SUMMARY_LENGTH)}`);
    reopened.push(task);
  }
  for (const decision of decisions) log(decision);
  redoWithDependants(reopened);

  const heading = `Review ${round}: ${failures.length === 0 ? "passed" : "did not pass"}`;
  reviewRounds.push([heading, markdownList([...reviews.map(({ summary }) => summary), ...decisions])]);
  await artifact.markdown("07-final-critic", markdownPage("Final critic", reviewRounds), {
    title: "Final critic",
  });
  return reopened.length > 0 || failures.some(({ unjudged }) => unjudged);
}

function whyNotReopened(task: Task | undefined, round: number): string | undefined {
  if (!task) return "there is no such task";
  if (round === maxCriticRounds) return "no review is left";
  return task.reopens >= maxReopens ? "it reached maxReopens" : undefined;
}

// ---- Report

async function writeReport(): Promise<string> {
  const changedFiles = await git.changedFiles().catch(() => []);
  const skipped = [...tasks.values()].filter((task) => task.status !== "done");
  const verdict = objections.length === 0 ? "The review passed" : "The review did not pass";
  const done = `Tasks done: ${tasks.size - skipped.length} of ${tasks.size}.`;
  const tally =
    skipped.length > 0 ? `${done} Skipped: ${firstFew(skipped.map(({ id }) => id)).join(", ")}.` : done;
  const retry =
    "To try them again, choose **Ask again** on the question at which they were skipped. " +
    "In a terminal, give that question's id to `dwf amend --ask-again`.";
  const skippedList = markdownList(skipped.map(({ id, title, summary }) => `${id}: ${title}. ${summary}`));
  const document = markdownPage(verdict, [
    ["Outcome", escapeLine(tally)],
    ["Skipped", skippedList && paragraphs([skippedList, retry])],
    ["Still wrong", markdownList(objections)],
    ["Goal", escapeLine(clarification.goal)],
    ["Acceptance criteria", markdownList(clarification.acceptanceCriteria)],
    ...reviewRounds,
    ["Not merged", markdownList(await unmergedTasks())],
    ["Uncommitted files", markdownList(changedFiles)],
    ...progressTables(),
  ]);
  await artifact.markdown("report", document, { title: `Report: ${verdict.toLowerCase()}`, primary: true });
  // A run that returns counts as a success, in the sidebar and in its exit code.
  if (objections.length > 0)
    throw verdictError(`${verdict}. ${shorten(objections.join(" "), SUMMARY_LENGTH)}`);
  return `${verdict}. ${tally}`;
}

/** With no stack, the run's error names no line: the script did nothing wrong. */
function verdictError(message: string): Error {
  return Object.assign(new Error(message), { stack: "" });
}

async function unmergedTasks(): Promise<string[]> {
  const lines: string[] = [];
  for (const { id, status, tree } of tasks.values()) {
    const paths = tree && status !== "done" ? await tree.changedFiles() : [];
    if (paths.length > 0) lines.push(`The worktree ${id} has its changes to ${firstFew(paths).join(", ")}.`);
  }
  return lines;
}

function progressTables(): Section[] {
  // A document may be cut short, so what is unfinished comes first.
  const sorted = [...tasks.values()].sort(
    (a, b) => Number(a.status === "done") - Number(b.status === "done"),
  );
  const taskRows = sorted.map((task) => [
    task.id,
    task.status,
    `${task.attempts}`,
    `${task.reopens}`,
    task.summary,
  ]);
  const collectionRows = [...collections.values()].map((collection) => [
    collection.id,
    `${collection.taskIds.length}`,
    `${collection.plannerRuns}`,
    collection.closedBecause ?? "",
  ]);
  return [
    ["Collections", markdownTable(["Collection", "Tasks", "Planner runs", "Ended because"], collectionRows)],
    ["Tasks", markdownTable(["Task", "Status", "Attempts", "Reopened", "Result"], taskRows)],
  ];
}

// ---- The task graph

interface Task extends TaskSpec {
  collection?: Collection;
  status: "pending" | "running" | "done" | "failed" | "skipped";
  /** The part of `dependsOn` that is not finished. */
  waitsFor: Set<string>;
  instructions: string;
  /** What its next worker must know: earlier failures, the critic's reasons and the user's advice. */
  notes: string[];
  summary: string;
  attempts: number;
  attemptsLeft: number;
  reopens: number;
  passedReview: boolean;
  model?: ModelRef;
  /** Its attempts share it. What was never merged stays there for the user. */
  tree?: Worktree;
}

interface Collection extends CollectionSpec {
  status: "active" | "draining" | "exhausted";
  taskIds: string[];
  ready: Set<Task>;
  /** Its tasks that are neither done nor skipped. */
  unfinished: Set<Task>;
  /** Those that have ended since the planner last looked. */
  newlyEnded: Task[];
  planner?: Agent;
  plannerRuns: number;
  failedPlansInARow: number;
  emptyPlansInARow: number;
  /** Why the planner's last answer was turned down. */
  rejection?: string;
  /** Why planning is over, once it is. */
  closedBecause?: string;
}

/** What is wrong with adding these to the graph, or "" if nothing is. */
function graphProblems(newTasks: PlacedTaskSpec[], newCollections: CollectionSpec[]): string {
  const problems: string[] = [];
  const edges = new Map<string, string[]>();
  function addNode(id: string, dependsOn: string[]): void {
    if (edges.has(id)) problems.push(`The id "${id}" is used twice.`);
    else edges.set(id, [...dependsOn]);
  }
  // A collection counts as depending on its tasks, so a task that waits for its own collection is a cycle.
  for (const { id, taskIds } of collections.values()) addNode(id, taskIds);
  for (const { id } of newCollections) addNode(id, []);
  const collectionIds = new Set(edges.keys());
  for (const { id, dependsOn } of [...tasks.values(), ...newTasks]) addNode(id, dependsOn);

  for (const { id, dependsOn, collection } of newTasks) {
    for (const other of dependsOn) {
      if (!edges.has(other)) problems.push(`"${id}" depends on "${other}", which does not exist.`);
    }
    if (!collection) continue;
    if (collectionIds.has(collection)) edges.get(collection)?.push(id);
    else problems.push(`"${id}" is in the collection "${collection}", which does not exist.`);
  }
  const cycle = findCycle(edges);
  if (cycle.length > 0) problems.unshift(`These wait for each other in a cycle: ${cycle.join(" → ")}.`);
  return bullets(firstFew(problems));
}

/** Depth first, without recursion, since a chain of tasks may be long. */
function findCycle(edges: Map<string, string[]>): string[] {
  const cleared = new Set<string>();
  const onPath = new Set<string>();
  const stack = [...edges.keys()].map((id) => ({ id, leaving: false }));
  for (let step = stack.pop(); step; step = stack.pop()) {
    const { id, leaving } = step;
    if (leaving) {
      onPath.delete(id);
      cleared.add(id);
    } else if (onPath.has(id)) {
      const path = [...onPath];
      return [...path.slice(path.indexOf(id)), id];
    } else if (!cleared.has(id)) {
      onPath.add(id);
      stack.push({ id, leaving: true });
      for (const next of edges.get(id) ?? []) stack.push({ id: next, leaving: false });
    }
  }
  return [];
}

function addCollection(spec: CollectionSpec): void {
  collections.set(spec.id, {
    ...spec,
    status: "active",
    taskIds: [],
    ready: new Set(),
    unfinished: new Set(),
    newlyEnded: [],
    plannerRuns: 0,
    failedPlansInARow: 0,
    emptyPlansInARow: 0,
  });
}

function addTasks(specs: PlacedTaskSpec[]): void {
  const added = specs.map((spec): Task => ({
    ...spec,
    dependsOn: [...new Set(spec.dependsOn)],
    collection: collections.get(spec.collection ?? ""),
    status: "pending",
    waitsFor: new Set(),
    instructions: "",
    notes: [],
    summary: "",
    attempts: 0,
    attemptsLeft: 0,
    reopens: 0,
    passedReview: false,
  }));
  for (const task of added) {
    tasks.set(task.id, task);
    task.collection?.taskIds.push(task.id);
    for (const id of task.dependsOn) {
      if (!dependants.has(id)) dependants.set(id, []);
      dependants.get(id)?.push(task);
    }
  }
  schedule(added);
  for (const collection of collections.values()) showCollection(collection);
}

/** Makes tasks pending, with all their attempts left. Each becomes ready once all that it depends on is finished. */
function schedule(batch: Task[]): void {
  for (const task of batch) {
    task.attemptsLeft = maxAttempts;
    task.passedReview = false;
    setStatus(task, "pending");
  }
  for (const task of batch) {
    const isFinished = (id: string) =>
      tasks.get(id)?.status === "done" || collections.get(id)?.status === "exhausted";
    task.waitsFor = new Set(task.dependsOn.filter((id) => !isFinished(id)));
    if (task.waitsFor.size === 0) readyQueueOf(task).add(task);
  }
  skipWithDependants(
    batch.filter((task) => task.dependsOn.some((id) => tasks.get(id)?.status === "skipped")),
  );
}

function unblockDependants(finishedId: string): void {
  for (const task of dependants.get(finishedId) ?? []) {
    task.waitsFor.delete(finishedId);
    if (task.waitsFor.size === 0 && task.status === "pending") readyQueueOf(task).add(task);
  }
}

/** Skips the tasks and all that depend on them, since those would build on work that is missing. */
function skipWithDependants(roots: Task[]): void {
  // The loop also visits what it adds, so it reaches dependants at any depth.
  const skipped = new Set(roots);
  for (const task of skipped) {
    if (task.status === "skipped") continue;
    if (!failing.delete(task)) task.summary = "It depends on a task that was skipped.";
    readyQueueOf(task).delete(task);
    setStatus(task, "skipped");
    for (const dependant of dependants.get(task.id) ?? []) skipped.add(dependant);
  }
}

/** Schedules finished tasks again, with all that was built on them. */
function redoWithDependants(roots: Task[]): void {
  const stale = new Set(roots);
  for (const task of stale) {
    const affected = [...(dependants.get(task.id) ?? [])];
    if (task.collection?.status === "exhausted") {
      setCollectionStatus(task.collection, "draining");
      affected.push(...(dependants.get(task.collection.id) ?? []));
    }
    for (const dependant of affected) {
      // What the user chose to skip comes back only if the critic names it.
      const wasSkippedByUser = dependant.status === "skipped" && dependant.waitsFor.size === 0;
      if (wasSkippedByUser || stale.has(dependant)) continue;
      dependant.notes.push(
        `${task.id}, which it builds on, has been redone. Bring this task into line with it.`,
      );
      stale.add(dependant);
    }
  }
  schedule([...stale]);
}

function readyQueueOf(task: Task): Set<Task> {
  return task.collection?.ready ?? ready;
}

function setStatus(task: Task, status: Task["status"]): void {
  task.status = status;
  const { id, title, dependsOn, collection } = task;
  report({ id, title, dependsOn, status, collection: collection?.id ?? null }, "tasks");
  if (!collection) return;
  if (status === "done" || status === "skipped") {
    collection.unfinished.delete(task);
    collection.newlyEnded.push(task);
  } else collection.unfinished.add(task);
}

function setCollectionStatus(collection: Collection, status: Collection["status"]): void {
  if (collection.status === status) return;
  collection.status = status;
  showCollection(collection);
  if (status === "exhausted") unblockDependants(collection.id);
}

function showCollection({ id, taskIds, status }: Collection): void {
  report({ id, title: `Collection ${id}`, dependsOn: taskIds, status, collection: id }, "tasks");
}

// ---- Text for prompts

/** Adds to what every later subagent is told. */
function addToBriefing(heading: string, body: string): void {
  briefing += `# ${heading}\n\n${shorten(body, DOCUMENT_LENGTH)}\n\n`;
}

function outcomeOf(id: string): string {
  const task = tasks.get(id);
  return `${id} (${task?.status}): ${task?.title}. ${task?.summary}`;
}

function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

function titled(title: string, items: string[]): string {
  return items.length > 0 ? `${title}:\n${bullets(items)}` : "";
}

function firstFew(items: string[]): string[] {
  const more = items.length - LISTED_ITEMS;
  return more > 0 ? [...items.slice(0, LISTED_ITEMS), `and ${more} more`] : items;
}

function shorten(whole: string, length: number): string {
  return whole.length > length ? `${whole.slice(0, length).replace(/\p{Surrogate}$/u, "")}…` : whole;
}

function batches<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

// ---- Markdown for artifacts

type Section = [heading: string, markdown: string];

/** A Markdown document without its empty sections, cut to fit an artifact's 256 KiB. */
function markdownPage(title: string, sections: Section[]): string {
  const parts = sections
    .filter(([, body]) => body !== "")
    .map(([heading, body]) => `## ${heading}\n\n${body}\n`);
  const whole = [`# ${title}\n`, ...parts].join("\n");
  // A script has no TextEncoder, so this counts UTF-8 bytes itself, and never too few.
  let bytes = 0;
  for (let at = 0; at < whole.length; at++) {
    const unit = whole.charCodeAt(at);
    bytes += unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3;
    if (bytes > 255 * 1024) return `${shorten(whole, at)}\n\nCut short here. The run's asks hold the rest.\n`;
  }
  return whole;
}

function markdownTable(headings: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  const cells = [headings, headings.map(() => "---"), ...rows.map((row) => row.map(escapeLine))];
  return cells.map((row) => `| ${row.join(" | ")} |`).join("\n");
}

function markdownList(items: string[]): string {
  return bullets(items.map(escapeLine));
}

/** One line that Markdown shows as it is. */
function escapeLine(raw: string): string {
  return raw
    .trim()
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]<>|#&~]|^[-+]|(?<=^\d+)[.)]/g, "\\$&");
}

function escapeParagraphs(raw: string): string {
  return paragraphs(raw.split("\n").map(escapeLine));
}
