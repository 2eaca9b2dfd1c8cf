/* zcode-workflow
description: Write a short guide to this project, for someone who is new to it.
args:
  focus:
    type: string
    description: What the guide should help with.
    default: finding your way around
*/

// A subagent's answer is checked against its type, and it reads these comments.
interface Survey {
  /** What this project is, in one sentence. If the folder is empty, say so. */
  summary: string;
  /** How it is laid out, and how to build and test it. A short paragraph. */
  overview: string;
  /**
   * The paths of the files to read first. They must exist.
   * @maxItems 5
   */
  paths: string[];
}

interface Explanation {
  /** What the file is for, in one sentence. */
  purpose: string;
  /** What you should know before you change it. Cite lines as path:line. */
  advice: string;
}

phase("Look around");
const scout = agent("Scout", { readOnly: true });
const survey = await scout.ask<Survey>(
  `Take a quick look at this project. A newcomer wants help with: ${args.focus}.`,
);

// Each file gets a subagent of its own, and they all work at once.
phase("Explain the key files");
const sections = await Promise.all(
  [...new Set(survey.paths)].map(async (path) => {
    const heading = `## [${path}](<${path}>)`;
    const reader = agent(`Reader: ${path}`, { readOnly: true });
    try {
      const { purpose, advice } = await reader.ask<Explanation>(
        `Explain ${path} to a newcomer who wants help with: ${args.focus}.`,
      );
      return `${heading}\n\n${purpose} ${advice}`;
    } catch {
      return `${heading}\n\nThis file could not be explained.`;
    }
  }),
);

// The run opens on what it returns, and on its primary artifact.
const guide = [survey.overview, ...sections].join("\n\n");
await artifact.markdown("guide", guide, { title: "Guide to this project", primary: true });
return { conclusion: survey.summary };
