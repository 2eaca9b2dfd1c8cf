/* zcode-workflow
description: Review a few files, each with its own subagent, and write a report.
whenToUse: Before a commit or a pull request. With nothing changed, it reviews a few source files instead.
args:
  base:
    type: string
    description: Review the files that differ from this Git ref. By default, the uncommitted ones.
  maxFiles:
    type: number
    description: The most files to review.
    default: 3
*/

interface Finding {
  /** @minimum 1 */
  line: number;
  severity: "high" | "medium" | "low";
  /**
   * What goes wrong, and for which input.
   * @maxLength 300
   */
  problem: string;
}

interface Review {
  /**
   * Empty when the file is sound.
   * @maxItems 5
   */
  findings: Finding[];
}

const EXTENSIONS = "ts,tsx,js,jsx,mjs,py,go,rs,java,kt,swift,rb,php,cs,c,cc,cpp,h,sh";
const isSource = (path: string) => EXTENSIONS.split(",").some((extension) => path.endsWith(`.${extension}`));

async function changedSources(): Promise<string[]> {
  // A base that Git does not know is the user's mistake, so that error ends the run.
  if (typeof args.base === "string") return (await git.changedFiles(args.base)).filter(isSource);
  const changed = await git.changedFiles().catch(() => []);
  return changed.filter(isSource);
}

/** Looks one level deeper at a time, since a glob over a whole large repository is refused. */
async function someSources(): Promise<string[]> {
  for (const folder of ["src/", "", "*/", "*/*/", "**/"]) {
    const found = await files.glob(`${folder}*.{${EXTENSIONS}}`).catch(() => []);
    if (found.length > 0) return found;
  }
  return files.glob("*.md");
}

phase("Choose files");
const changed = await changedSources();
const candidates = changed.length > 0 ? changed : await someSources();
const paths = candidates.slice(0, Number(args.maxFiles ?? 3));
log(`Reviewing ${paths.length} of ${candidates.length} files`);

artifact.table("findings", {
  title: "Findings",
  columns: [{ field: "severity" }, { field: "path" }, { field: "line" }, { field: "problem" }],
});

phase("Review each file");
const reviews = await Promise.allSettled(
  paths.map(async (path) => {
    const reviewer = agent(`Reviewer: ${path}`, { system: "You review code.", readOnly: true });
    const review = await reviewer.ask<Review>(
      `Read ${path} and report defects that you can point to by line. Leave out matters of style. ` +
        `If the file no longer exists, report nothing.`,
    );
    const located = review.findings.map((finding) => ({ path, ...finding }));
    for (const finding of located) report(finding, "findings");
    return located;
  }),
);
// One review that fails should not cost the rest.
const findings = reviews.flatMap((review) => (review.status === "fulfilled" ? review.value : []));
const reviewed = paths.filter((_, index) => reviews[index].status === "fulfilled");
const notCovered = [
  ...paths.filter((path) => !reviewed.includes(path)).map((path) => `The review of ${path} failed.`),
  ...(candidates.length > paths.length
    ? [`${candidates.length - paths.length} more files were past maxFiles.`]
    : []),
];

phase("Write the report");
let summary = reviewed.length > 0 ? "No defects were found." : "No file was reviewed.";
if (findings.length > 0) {
  summary = await agent("Editor", { readOnly: true })
    .ask(
      `Turn these findings into a short Markdown review, the most severe first. Use no tools.\n` +
        JSON.stringify(findings),
    )
    .then(undefined, () =>
      findings.map(({ path, line, problem }) => `- ${path}:${line}: ${problem}`).join("\n"),
    );
}
if (notCovered.length > 0) summary += `\n\nNot covered: ${notCovered.join(" ")}`;
await artifact.markdown("review", summary, { title: "Code review", primary: true });

return { reviewed, findings, notCovered };
