import { Refusal } from "../../protocol/errors";
import { SHARED_FACADE, WORKFLOW_FACADE, WORKTREE_FACADE } from "../../protocol/facade.generated";
import mistakes from "./guide/mistakes.md";
import patterns from "./guide/patterns.md";
import start from "./guide/start.md";
import worktrees from "./guide/worktrees.md";

const ARTIFACTS_START = WORKFLOW_FACADE.indexOf("// Artifacts\n");

/** The most needed first. Each is small enough to be one tool result. */
export const GUIDE = [
  { name: "start", about: "the shape of a script, phases and the result", text: start },
  {
    name: "subagents",
    about: "declarations of agent, workflow, phase, report and askUser",
    text: WORKFLOW_FACADE.slice(0, ARTIFACTS_START),
  },
  {
    name: "artifacts",
    about: "declarations of artifact and hole",
    text: WORKFLOW_FACADE.slice(ARTIFACTS_START),
  },
  {
    name: "worktrees",
    about: "edits in parallel: worktree, checks and merge",
    text: `${worktrees}\n${WORKTREE_FACADE}`,
  },
  { name: "workspace", about: "declarations of files, git, world and channel", text: SHARED_FACADE },
  { name: "mistakes", about: "what is refused, wasteful or wrong", text: mistakes },
  { name: "patterns", about: "repair loops, critics, surveys, streams and holes", text: patterns },
];

export function guideIndex(pages = GUIDE): string {
  return pages.map(({ name, about }) => `- ${name}: ${about}`).join("\n");
}

export function guidePage(name = "start"): string {
  const page = GUIDE.find((each) => each.name === name) ?? GUIDE[Number(name) - 1];
  if (!page) throw new Refusal(`The guide has no page "${name}". It has:\n${guideIndex()}`);
  return page === GUIDE[0] ? `${page.text}\n## Other pages\n\n${guideIndex(GUIDE.slice(1))}` : page.text;
}
