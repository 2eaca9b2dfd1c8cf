/* zcode-workflow
description: Explain how a feature works, from a survey, a study of each part, and one write-up.
whenToUse: To learn an unfamiliar area of a large repository.
args:
  topic:
    type: string
    required: true
*/

interface Survey {
  /** @maxItems 6 */
  parts: { name: string; paths: string[] }[];
}

interface Study {
  purpose: string;
  /** Each as `path:line`, with what happens there. */
  landmarks: string[];
  surprises: string[];
}

const READER = { system: "You explain code.", readOnly: true };
const notCovered: string[] = [];

/** One ask that fails should not cost the rest. */
async function orElse<T>(ask: Node<T>, fallback: T, what: string): Promise<T> {
  try {
    return await ask;
  } catch (error) {
    notCovered.push(`${what}: ${error}`);
    return fallback;
  }
}

phase("Survey");
// The history needs no survey, so it is fetched meanwhile.
const history = git.log(30).catch((): GitCommit[] => []);
const survey = await orElse(
  agent("Surveyor", READER).ask<Survey>(`Find the parts of this repository that make up: ${args.topic}`),
  { parts: [{ name: String(args.topic), paths: ["the repository"] }] },
  "The survey",
);

phase("Study each part");
const studies = await Promise.all(
  survey.parts.map(async ({ name, paths }, index) => {
    const student = agent(`Student ${index + 1}: ${name}`, READER);
    const study = student.ask<Study>(`Study ${paths.join(", ")} for its share in: ${args.topic}`);
    return { name, study: await orElse<Study | undefined>(study, undefined, name) };
  }),
);

const studied = studies.filter(({ study }) => study);

phase("Write it up");
const subjects = (await history).map((commit) => commit.subject);
const writing = agent("Writer", READER).ask(
  `Write a Markdown guide to "${args.topic}" from these notes. Say each thing once.\n` +
    `${JSON.stringify(studied)}\n\nRecent commits:\n${subjects.join("\n")}`,
);
const notes = studied.map(({ name, study }) => `## ${name}\n\n${study?.purpose}`).join("\n\n");
const guide = await orElse(writing, notes, "The write-up");
await artifact.markdown("guide", guide, { title: "Guide", primary: true });

return { parts: studied.map(({ name }) => name), notCovered };
