import { expect, test } from "vitest";
import { project } from "../support/project";
import { CASES, fixtures, OUR_TOOLS, PROJECT, scriptedModel } from "./cases";

const MODELS = ["haiku", "sonnet", "opus"].flatMap((named) => ["--map-model", `${named}=scripted`]);

test.for(CASES)("$name returns what it should, and rehearses", async ({ name, args, value, files = [] }) => {
  const p = await project({ ...PROJECT, ...fixtures() }, scriptedModel(OUR_TOOLS));
  const given = args === undefined ? [] : ["--args", JSON.stringify(args)];
  const run = await p.dwf("run", name, ...given, ...MODELS, "--allow-command", "git", "--yes", "--json");
  expect(run.stderr).toBe("");
  expect(run.settlement).toMatchObject({ status: "completed" });
  expect((run.settlement as { value: unknown }).value).toEqual(value);
  expect(files.filter(p.exists)).toEqual(files);
  const rehearsal = await p.dwf("run", name, ...given, "--rehearse", "--yes", "--json");
  expect(rehearsal.settlement).toMatchObject({ status: "completed" });
});
