/* zcode-workflow
description: Ask the same question of every file that matches a search.
whenToUse: For one rule across many files, such as "is every query parameterised?".
args:
  pattern:
    type: string
    description: A regular expression that picks the files.
    required: true
  question:
    type: string
    description: What to find out about each.
    required: true
  maxFiles:
    type: number
    default: 20
*/

interface Violation {
  /** @minimum 1 */
  line: number;
  /** @maxLength 200 */
  reason: string;
}

phase("Search");
const matches = await files.grep(String(args.pattern));
const matching = [...new Set(matches.map((match) => match.path))];
const paths = matching.slice(0, Number(args.maxFiles));

artifact.table("violations", { columns: [{ field: "path" }, { field: "line" }, { field: "reason" }] });

phase("Audit each file");
// One file that fails should not cost the answers for the rest.
const outcomes = await Promise.allSettled(
  paths.map((path) =>
    agent(`Auditor: ${path}`, { readOnly: true })
      .ask<Violation[]>(`Read ${path}. ${args.question} List each place that falls short.`)
      .then((violations) => {
        for (const violation of violations) report({ path, ...violation }, "violations");
        return violations.length;
      }),
  ),
);

return {
  violations: outcomes.reduce(
    (sum, outcome) => sum + (outcome.status === "fulfilled" ? outcome.value : 0),
    0,
  ),
  notCovered: [
    ...paths
      .filter((_, index) => outcomes[index].status === "rejected")
      .map((path) => `The audit of ${path} failed.`),
    ...matching.slice(paths.length).map((path) => `${path} was past maxFiles.`),
  ],
};
