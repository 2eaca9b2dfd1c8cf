import { t } from "@vscode/l10n";
/** The six usual shapes of a workflow, in snippet syntax. Each compiles clean as it is inserted. */
export const PATTERNS = [
  {
    name: "fan-out",
    description: () => t("Ask the same question about many files, with a subagent for each"),
    body: `interface Finding {
	/** @minimum 1 */
	line: number;
	problem: string;
}

phase("\${1:Audit each file}");
const paths = await files.glob("\${2:src/**/*.ts}");
const audits = await Promise.all(
	paths.map(async (path) => ({
		path,
		findings: await agent(\`auditor-\\\${path}\`, { readOnly: true }).ask<Finding[]>(\`\${3:Look for bugs in} \\\${path}. Change nothing.\`),
	})),
);
return audits.filter(({ findings }) => findings.length > 0);`,
  },
  {
    name: "review-changes",
    description: () => t("Review each changed file, and have a second subagent confirm each finding"),
    body: `phase("Review the changes");
const changed = await git.changedFiles(\${1:"HEAD"});
await Promise.all(
	changed.map(async (path) => {
		const claims = await agent(\`reviewer-\\\${path}\`, { readOnly: true }).ask<string[]>(\`\${2:List the bugs that the change adds to} \\\${path}.\`);
		await Promise.all(
			claims.map(async (claim, index) => {
				const holds = await agent(\`sceptic-\\\${path}-\\\${index}\`, { readOnly: true }).ask<boolean>(\`Is this true of \\\${path}? \\\${claim}\`);
				if (holds) report({ path, claim });
			}),
		);
	}),
);`,
  },
  {
    name: "plan-and-critique",
    description: () => t("A planner and a critic, each remembering the earlier rounds"),
    body: `phase("Agree on a plan");
const planner = agent("planner", { readOnly: true });
const critic = agent("critic", { readOnly: true });
let plan = await planner.ask("Write a plan to \${1:do the task}.");
for (let round = 1; round <= \${2:3}; round++) {
	const { objections } = await critic.ask<{ objections: string[] }>(\`What would make this plan fail?\\\\n\\\${plan}\`);
	if (objections.length === 0) break;
	plan = await planner.ask(\`Revise the plan to meet these objections:\\\\n\\\${objections.join("\\\\n")}\`);
}
return plan;`,
  },
  {
    name: "fix-until-green",
    description: () => t("A subagent edits, and a command decides when it is done"),
    body: `phase("Make the tests pass");
const fixer = agent("fixer");
for (let fixes = 0; ; fixes++) {
	const tests = await world.run("\${1:npm}", [\${2:"test"}], { output: { tail: 4000 } });
	if (tests.exitCode === 0 || fixes === \${3:4}) return { passed: tests.exitCode === 0, fixes };
	await fixer.ask(\`The tests fail. Fix the cause.\\\\n\\\${tests.stdout}\\\\n\\\${tests.stderr}\`);
}`,
  },
  {
    name: "staged-pipeline",
    description: () => t("Survey, study each part in parallel, then merge"),
    body: `phase("Survey");
const parts = await agent("surveyor", { readOnly: true }).ask<string[]>("List the modules that deal with \${1:the topic}.");

phase("Study each module");
const notes = await Promise.all(
	[...new Set(parts)].map((part) => agent(\`analyst-\\\${part}\`, { readOnly: true }).ask(\`Explain how \\\${part} deals with \${1:the topic}.\`)),
);

phase("Write the report");
const summary = await agent("writer", { readOnly: true }).ask(\`Merge these notes into one Markdown report:\\\\n\\\${notes.join("\\\\n\\\\n")}\`);
await artifact.markdown("report", summary, { title: "\${2:Report}", primary: true });`,
  },
  {
    name: "per-item-pipeline",
    description: () => t("Take each item through its stages, without waiting for the others"),
    body: `phase("Migrate and verify each file");
const targets = await files.glob("\${1:src/**/*.js}");
const outcomes = await Promise.allSettled(
	targets.map(async (path) => {
		const tree = worktree(path);
		const change = await agent(\`migrator-\\\${path}\`, { worktree: tree }).ask(\`\${2:Migrate} \\\${path}, and say what you changed.\`);
		const verified = await agent(\`verifier-\\\${path}\`, { worktree: tree, readOnly: true }).ask<boolean>(\`Is this change to \\\${path} right?\\\\n\\\${change}\`);
		const merged = verified && (await tree.merge()).merged;
		report({ path, verified, merged });
	}),
);
return { failed: targets.filter((_, index) => outcomes[index].status === "rejected") };`,
  },
];

export const HEADER_PATTERN = {
  name: "header",
  description: () => t("Describe this workflow and declare its arguments"),
  body: `/* zcode-workflow
description: \${1:What this workflow does}
args:
  \${2:target}: { type: \${3:string}, required: true }
*/
`,
};
