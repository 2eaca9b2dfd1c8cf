// With DWF_TEST_ACTION_BUILD=1, the action is also built from a fresh clone of this repository, which needs npm's registry.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { DIST, project } from "../support/project";
import { reviewModel } from "../support/reviewModel.mjs";
import { ACTION, ROOT, runAction } from "./actionRunner";

/** A pull request whose base has moved on, far past the depth that is fetched first. */
async function pullRequest(actionPath = ROOT) {
  const made = await project({ "src/cart.ts": "export const total = 0;\n" }, reviewModel);
  const { git, write, root, env } = made;
  git("checkout", "-qb", "feature");
  write("src/cart.ts", "export const total = 0;\nexport const first = items[0]; // BUG high: It throws.\n");
  git("commit", "-qam", "Work");
  git("checkout", "-q", "main");
  git("add", write("theirs.ts", "// BUG high: Not of this pull request.\n"));
  for (let count = 0; count < 55; count++) git("commit", "-q", "--allow-empty", "-m", "Theirs");

  const caches = new Map<string, string>();
  if (actionPath === ROOT) {
    const hash = execFileSync(process.execPath, [`${ROOT}/action/version.mjs`], { encoding: "utf8" }).trim();
    caches.set(`dwf-Linux-X64-${hash.slice("hash=".length)}`, DIST);
  }
  let jobs = 0;
  /** Each job has a new machine, with a checkout of one commit. */
  function job(inputs: Record<string, string> = {}, attempt?: number) {
    jobs++;
    const [workspace, temp] = ["checkout", "temp"].map((name) => path.join(root, "..", `${name} ${jobs}`));
    git("clone", "-q", "--depth=1", "--branch=feature", pathToFileURL(root).href, workspace);
    const github = { base_ref: "main", job: "review", run_id: 7, run_attempt: attempt ?? jobs };
    return runAction({
      actionPath,
      workspace,
      temp,
      env,
      inputs: { model: "scripted", ...inputs },
      github,
      caches,
    });
  }
  return { ...made, job };
}

const onUnix = test.skipIf(process.platform === "win32");

onUnix(
  "it reviews a shallow checkout and reports, and a retry has the same outcome for nothing",
  async () => {
    const { job, server } = await pullRequest();
    const focus = '"; touch injected; $(touch injected) #';
    const failed = await job({ "fail-on": "high", focus });
    expect([failed.code, server.requests.length], failed.log).toEqual([4, 2]);
    expect(server.requests[0].text).toContain(focus);
    const annotations = failed.log.match(/^::.*/gm);
    expect(annotations).toEqual([
      expect.stringMatching(/^::error file=src\/cart\.ts,line=2,.*::It throws\./),
    ]);
    expect(failed.summary).toContain("Reviewed 1 file changed since origin/main, and found 1 defect.");
    expect(JSON.parse(fs.readFileSync(failed.outputs.sarif, "utf8")).runs[0].results).toHaveLength(1);
    expect(fs.readFileSync(failed.outputs.html, "utf8")).toContain("It throws.");

    const retried = await job({ focus });
    expect([retried.code, retried.log.match(/^::.*/gm), server.requests.length]).toEqual([0, annotations, 2]);
  },
);

onUnix("a job that ran out of budget fails, and its retry pays only for the rest", async () => {
  const { job, server } = await pullRequest();
  const stopped = await job({ "max-requests": "1" });
  expect([stopped.code, stopped.log.match(/^::.*/gm)]).toEqual([3, [expect.stringContaining("budget")]]);
  expect([(await job({ "max-requests": "1" })).code, server.requests.length]).toEqual([0, 2]);
});

onUnix("each job of a matrix keeps its own answers", async () => {
  const { job, server } = await pullRequest();
  await job({ model: "one" }, 1);
  await job({ model: "two" }, 1);
  expect([(await job({ model: "two" }, 2)).code, server.requests.length]).toEqual([0, 4]);
});

onUnix("a base that does not exist and a bad input each fail the job with their cause", async () => {
  const { job } = await pullRequest();
  expect(await job({ base: "mian" })).toMatchObject({
    code: 2,
    log: expect.stringContaining("could not be fetched"),
  });
  expect(await job({ "fail-on": "severe" })).toMatchObject({
    code: 2,
    log: expect.stringContaining("low, medium, high"),
  });
});

test.runIf(process.env.DWF_TEST_ACTION_BUILD)(
  "from a fresh clone it builds itself, once",
  { timeout: 900_000 },
  async () => {
    const clone = (await project()).at("action");
    execFileSync("git", ["clone", "-q", ROOT, clone]);
    const { job, server } = await pullRequest(clone);
    const first = await job();
    expect([first.code, first.ran.includes("Build dwf")], first.log).toEqual([0, true]);
    const second = await job();
    expect([second.code, second.ran.includes("Build dwf"), server.requests.length]).toEqual([0, false, 2]);
  },
);

test.skipIf(spawnSync("actionlint", ["--version"]).error)(
  "actionlint passes its steps and the documented workflow",
  async () => {
    const { write, root } = await project({ "action.yml": stringify(ACTION) });
    const documented = /```yaml\n(name: .*?)```/s.exec(fs.readFileSync(`${ROOT}/docs/review.md`, "utf8"))![1];
    write(".github/workflows/documented.yml", documented.replace("OWNER/REPOSITORY@REF", "./"));
    // It reads an action's inputs and outputs but not its steps, so those are also given to it as a workflow's.
    const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: "string" }]));
    const asWorkflow = (steps: unknown) =>
      stringify({
        on: { workflow_call: { inputs } },
        jobs: { review: { "runs-on": "ubuntu-latest", steps } },
      });
    const lint = () => spawnSync("actionlint", { cwd: root, encoding: "utf8" });
    write(".github/workflows/steps.yml", asWorkflow(ACTION.runs.steps));
    expect(lint()).toMatchObject({ status: 0, stdout: "" });
    write(".github/workflows/steps.yml", asWorkflow(ACTION.runs.steps.slice(1)));
    expect(lint().stdout).toContain('"version" is not defined');
  },
);
