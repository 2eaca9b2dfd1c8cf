const KIB = 1024;
const MIB = KIB * KIB;

export const LIMITS = {
  subagents: 1_000_000,
  worktrees: 100_000,
  worktreeNameLength: 1000,
  /** Each takes a folder, so they follow the limit of asks at once, within this range. */
  worktreeCommandsAtOnce: { least: 4, most: 16 },
  openSteps: 200_000,
  commandsAtOnce: 16,
  readsAtOnce: 64,
  /** Logs and phase changes together. */
  progressLines: 100_000,
  progressBytes: 64 * MIB,
  reports: 65_536,
  reportBytes: MIB,
  allReportsBytes: 1024 * MIB,
  artifactIds: 32,
  artifactVersions: 16,
  artifactFileBytes: 20 * MIB,
  markdownBytes: 256 * KIB,
  specBytes: 8 * KIB,
  titleLength: 120,
  descriptionLength: 500,
  holePromptLength: 4000,
  /** In one session. Steps are asks, questions, holes and commands. */
  rehearsal: { steps: 5000, reads: 20_000 },
};

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}
