// The tools for writing, trying and keeping scripts.
import type { HeaderFields } from "../saved/header";
import { worldOf } from "../../runs/workspaceWorld";
import { inEnglish } from "../../wording/language";
import { modelWords } from "../../wording/models";
import { guidePage } from "../authoring/guide";
import { trySnippet } from "../authoring/snippetTrial";
import { applyFill, prepareFill } from "../fill";
import { allSaved, findRun } from "../folders";
import type { Scope } from "../saved/library";
import { saveWorkflow as save } from "../saved/save";
import { diagnosticsText } from "../scripts/scriptFacts";
import { approveSnippet } from "../snippet";
import { savedText } from "./runText";
import { PATH, SCRIPT, scriptOf } from "./scriptInput";
import { count, defineTool, RUN_ID, text } from "./tool";

export const evalWorkflowSnippet = defineTool<{ code?: string; path?: string; timeoutMs?: number }>({
  name: "dwf_evalWorkflowSnippet",
  reference: "evalWorkflowSnippet",
  icon: "beaker",
  description:
    "Tries the plain logic of a workflow that you are writing, such as a glob or a parser, in the workflow sandbox. It has files, git, world, log, channel and future, and no subagents. End with return. Nothing is stored. The user must approve one that calls world.run. Give code or path.",
  properties: {
    code: text("TypeScript statements."),
    path: PATH,
    timeoutMs: count("By default 60000.", 1000, 600000),
  },
  async run({ code, path, timeoutMs }, { host, signal }) {
    const { source, file } = await scriptOf(host, { code, path });
    const project = await host.projectOf(file);
    const { check, runnable: script } = await project.compile({ source, dialect: "snippet", lower: true });
    if (!script) return `It did not run.\n${diagnosticsText(path || "snippet", source, check.diagnostics)}`;
    await approveSnippet(project, script, signal);
    return trySnippet({ script, world: worldOf(project), distDir: project.distDir, timeoutMs, signal });
  },
});

interface SaveInput extends HeaderFields {
  name: string;
  scope: Scope;
  script?: string;
  script_path?: string;
}

export const saveWorkflow = defineTool<SaveInput>({
  name: "dwf_saveWorkflow",
  reference: "saveWorkflow",
  icon: "save",
  description:
    "Saves a workflow to be run again by name, once the user agrees. Call it only when the user asks to save. Give script or script_path.",
  properties: {
    name: text("1 to 64 letters, digits, _, . or -."),
    description: text("What it does, for someone who has not seen this chat."),
    scope: {
      type: "string",
      description: "project if it relies on this repository, otherwise global.",
      enum: ["project", "global"],
    },
    script: SCRIPT,
    script_path: PATH,
    whenToUse: text("When to choose it."),
    args: {
      type: "object",
      description:
        "By name: { type: string, number, boolean or json; description?; required?; default? }. By default, those of the script's header.",
    },
  },
  required: ["name", "description", "scope"],
  async run({ name, scope, script, script_path, ...fields }, { host }) {
    const { source, file } = await scriptOf(host, { script, script_path });
    const saved = await save(await host.projectOf(file), { name, scope, source, fields, unasked: true });
    return `Saved as ${saved.path}. It can now be run by the name ${name}.`;
  },
});

export const listSavedWorkflows = defineTool<object>({
  name: "dwf_listSavedWorkflows",
  reference: "savedWorkflows",
  icon: "library",
  onlyReads: true,
  description: "Lists the saved workflows with their args, and the broken files with their causes.",
  properties: {},
  run: async (_input, { host }) => savedText(await allSaved(await host.projects())),
});

export const fillWorkflowHole = defineTool<{
  run_id: string;
  hole_id: string;
  script?: string;
  path?: string;
}>({
  name: "dwf_fillWorkflowHole",
  reference: "fillWorkflowHole",
  icon: "code",
  description:
    "Writes the step that a run has left open at a hole, once the user approves. Give only the statements of its body, ending in a return of the hole's type; they can read the variables declared before it. Give script or path.",
  properties: {
    run_id: RUN_ID,
    hole_id: text("The hole's id, hole#…"),
    script: text("The body's statements."),
    path: PATH,
  },
  required: ["run_id", "hole_id"],
  async run({ run_id, hole_id, script, path }, { host, signal }) {
    const { source } = await scriptOf(host, { script, path });
    const run = await findRun(await host.projects(), run_id);
    await applyFill(run, await prepareFill(run, run_id, hole_id, source), signal);
    return "The hole is filled, and the run goes on.";
  },
});

export const listModels = defineTool<object>({
  name: "dwf_listModels",
  reference: "workflowModels",
  icon: "sparkle",
  onlyReads: true,
  description: "Lists the ids of the models that a workflow's subagents can use.",
  properties: {},
  async run(_input, { host }) {
    const [project = await host.projectOf()] = await host.projects();
    return (
      (await project.models.list())
        .map((model) => `${model.id} (${model.name}): ${inEnglish(() => modelWords(model))}`)
        .join("\n") || "No model is available."
    );
  },
});

export const readAuthoringGuide = defineTool<{ page?: string }>({
  name: "dwf_readAuthoringGuide",
  reference: "workflowGuide",
  icon: "book",
  onlyReads: true,
  description:
    "Explains how to write a workflow script. Read the first page, which names the others, before you write or change one.",
  properties: { page: text("A page's name. By default, the first.") },
  run: ({ page }) => guidePage(page),
});
