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

const READER = "You explain code. You never edit files.";

phase("Survey");
// The history needs no survey, so it is fetched meanwhile.
const history = git.log(30).catch((): GitCommit[] => []);
const survey = await agent("Surveyor", READER).ask<Survey>(
  `Find the parts of this repository that make up: ${args.topic}`,
);

phase("Study each part");
const studies = await Promise.all(
  survey.parts.map(async ({ name, paths }, index) => {
    const student = agent(`Student ${index + 1}: ${name}`, READER);
    return {
      name,
      ...(await student.ask<Study>(`Study ${paths.join(", ")} for its share in: ${args.topic}`)),
    };
  }),
);

phase("Write it up");
const subjects = (await history).map((commit) => commit.subject);
const guide = await agent("Writer", READER).ask(
  `Write a Markdown guide to "${args.topic}" from these notes. Say each thing once.\n` +
    `${JSON.stringify(studies)}\n\nRecent commits:\n${subjects.join("\n")}`,
);
await artifact.markdown("guide", guide, { title: "Guide", primary: true });

return { parts: studies.map((study) => study.name) };
