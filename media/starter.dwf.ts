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
const paths = (await files.glob(String(args.pattern))).slice(0, 5);

phase("Explain each file");
const lines = await Promise.all(
  paths.map(async (path) => {
    const { purpose } = await agent(`Reader: ${path}`).ask<Explanation>(`Read ${path} and explain it.`);
    return `- \`${path}\`: ${purpose}`;
  }),
);

await artifact.markdown("guide", ["# Guide", ...lines].join("\n"), { title: "Guide", primary: true });
