/* zcode-workflow
description: Explain a few files, each with its own subagent.
args:
  pattern:
    type: string
    description: Which files to explain.
    default: "*.{md,json,toml}"
*/

// A subagent's answer is checked against this type, and it reads these comments.
interface Explanation {
  /** What the file is for, in one sentence. */
  purpose: string;
}

phase("Find files");
const found = await files.glob(String(args.pattern));
const paths = found.slice(0, 5);

phase("Explain each file");
const lines = await Promise.all(
  paths.map(async (path) => {
    const reader = agent(`Reader: ${path}`, { readOnly: true });
    const { purpose } = await reader.ask<Explanation>(`Explain ${path}.`);
    return `- \`${path}\`: ${purpose}`;
  }),
);

const guide = ["# Guide", ...lines].join("\n");
await artifact.markdown("guide", guide, { title: "Guide" });
