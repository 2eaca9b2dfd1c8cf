import type { Site, WorldOp } from "../../../extension/protocol/script";

const WORLD_OPS = {
  "files.glob": "glob",
  "files.read": "read",
  "files.grep": "grep",
  "git.changedFiles": "git-changed-files",
  "git.changes": "git-changes",
  "git.diff": "git-diff",
  "git.status": "git-status",
  "git.log": "git-log",
  "world.run": "run",
  "Worktree.run": "run",
  "Worktree.changedFiles": "changed-files",
  "Worktree.diff": "diff",
  "Worktree.merge": "merge",
  "Worktree.discard": "discard",
} as const satisfies Record<string, WorldOp>;

/** Every function of the facade, with the kind of site that a call to it makes, if any. */
export const MEMBERS = {
  agent: "actor",
  "Agent.ask": "ask",
  askUser: "question",
  askModel: "question",
  stopRun: "question",
  hole: "hole",
  sleep: "sleep",
  report: "report",
  "files.glob": "world-read",
  "files.read": "world-read",
  "files.grep": "world-read",
  "git.changedFiles": "world-read",
  "git.changes": "world-read",
  "git.diff": "world-read",
  "git.status": "world-read",
  "git.log": "world-read",
  "world.run": "world-read",
  worktree: "worktree",
  "Worktree.run": "world-read",
  "Worktree.changedFiles": "world-read",
  "Worktree.diff": "world-read",
  "Worktree.merge": "world-read",
  "Worktree.discard": "world-read",
  "artifact.file": "artifact",
  "artifact.markdown": "artifact",
  "artifact.chart": "artifact",
  "artifact.table": "artifact",
  "artifact.metrics": "artifact",
  "artifact.board": "artifact",
  "artifact.graph": "artifact",
  workflow: undefined,
  phase: undefined,
  log: undefined,
  model: undefined,
  channel: undefined,
  future: undefined,
} as const satisfies Record<string, Site["kind"] | undefined>;

export type FacadeMember = keyof typeof MEMBERS;

/** The objects that only group functions, and so have no value at run time. */
export const NAMESPACES = ["files", "git", "world", "artifact"] as const;
export const VALUES = [...NAMESPACES, "args", "run", "ModelRef"] as const;
export type FacadeValue = (typeof VALUES)[number];

export const JOINS = ["Promise.all", "Promise.allSettled", "Promise.race", "Promise.any"] as const;
export type JoinMember = (typeof JOINS)[number];

export function isOneOf<T extends string>(names: readonly T[], name: string | undefined): name is T {
  return names.includes(name as T);
}

export function isMember(name: string | undefined): name is FacadeMember {
  return name !== undefined && Object.hasOwn(MEMBERS, name);
}

export const isOnWorktree = (member: string) => member.startsWith("Worktree.");

/** The types whose values stand for something in the engine, so that neither a copy nor a look-alike will do. */
export const HANDLES = ["Agent", "Worktree"] as const;

export function worldOpOf(member: string): WorldOp | undefined {
  return (WORLD_OPS as Record<string, WorldOp>)[member];
}

/** The one free name of lowered code. */
export const HOST = "__host";
