import type { AgentType } from "./wire";

/** Those that Claude Code has with no file. Their words are for a model, so they are not translated. */
export const BUILT_IN_AGENT_TYPES: [string, AgentType][] = [
  ["general-purpose", {}],
  ["Explore", { readOnly: true, system: "Search and read the project to find what your task asks for." }],
  ["Plan", { readOnly: true, system: "Study the project, and work out a plan for what your task asks for." }],
];
