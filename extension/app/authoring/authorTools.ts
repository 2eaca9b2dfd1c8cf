import { t } from "@vscode/l10n";
import { listFiles, readFile, search } from "../../agent/tools/reading";
import { defineTool, type ReadingContext } from "../../agent/tools/tool";
import type { Compile } from "../../protocol/script";
import type { World } from "../../workspace/world";
import type { AuthorTool } from "./authorLoop";
import { guidePage } from "./guide";
import { diagnosticsText } from "../scripts/scriptFacts";
import { trySnippet } from "./snippetTrial";

export interface AuthorContext {
  world: World;
  compile: Compile;
  distDir: string;
  signal: AbortSignal;
  onProgress: (message: string) => void;
}

/** A tool with checked input that needs nothing of a subagent's context. */
export function authorTool<Input>(
  definition: Omit<Parameters<typeof defineTool<Input>>[0], "run"> & {
    run: (input: Input) => Promise<string>;
  },
): AuthorTool {
  const tool = defineTool<Input, void>(definition);
  return { spec: tool.spec, run: (input) => tool.run(input) };
}

/** The subagents' own reading tools, with nobody to grant a secret or a path outside the workspace. */
function readingTools({ world, signal, onProgress }: AuthorContext, maxBytes: number): AuthorTool[] {
  const permit: ReadingContext["permit"] = ({ scope }) =>
    Promise.reject(new Error(`You may not ${scope}. The user can attach it.`));
  return [readFile, listFiles, search].map((tool) => ({
    spec: tool.spec,
    run(input) {
      const subject = input.path ?? input.pattern;
      if (typeof subject === "string")
        onProgress(tool === readFile ? t("Reading {0}", subject) : t("Looking for {0}", subject));
      return tool.run(input, { world, stop: signal, permit, saw: [], maxBytes });
    },
  }));
}

/** What the author can do besides writing. None of it changes anything. */
export function lookingTools(context: AuthorContext, maxBytes: number): AuthorTool[] {
  const snippet = authorTool<{ code: string }>({
    name: "try_snippet",
    description: "Runs TypeScript statements that use files and git, and gives what they return.",
    properties: { code: { type: "string" } },
    required: ["code"],
    async run({ code }) {
      context.onProgress(t("Trying a snippet"));
      const { check, runnable } = await context.compile({ source: code, dialect: "snippet", lower: true });
      if (!runnable) return diagnosticsText("snippet", code, check.diagnostics);
      if (runnable.commands.length > 0) return "Commands run only in a workflow that the user has approved.";
      return trySnippet({ ...context, script: runnable });
    },
  });
  return [...readingTools(context, maxBytes), snippet];
}

export const readGuide = authorTool<{ page: string }>({
  name: "read_guide",
  description: "Gives a page of the guide.",
  properties: { page: { type: "string" } },
  required: ["page"],
  run: ({ page }) => Promise.resolve(guidePage(page)),
});
