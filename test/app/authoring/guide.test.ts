import { expect, test } from "vitest";
import { RESULT_BYTES } from "../../../extension/app/tools/runText";
import { resolveArgs } from "../../../extension/protocol/args";
import { compile } from "../../../language-server/compiler";
import { launchOf } from "../../support/launch";
import { project } from "../../support/project";
import { GUIDE, guidePage } from "../../../extension/app/authoring/guide";

const examples = GUIDE.flatMap(({ name, text }) =>
  [...text.matchAll(/^```\w*\n([^]*?)^```$/gm)].map(([, source], index) => [`${name} ${index + 1}`, source]),
);

test("each page is one whole tool result, and the first names the others", () => {
  for (const { name } of GUIDE) expect(Buffer.byteLength(guidePage(name))).toBeLessThanOrEqual(RESULT_BYTES);
  for (const { name } of GUIDE.slice(1)) expect(guidePage()).toContain(`- ${name}:`);
  expect(() => guidePage("nothing")).toThrow("- patterns:");
  expect(examples.length).toBeGreaterThanOrEqual(7);
});

test.each(examples)("the example %s checks clean and rehearses to a report", async (_name, source) => {
  const { check, runnable } = compile({ source, lower: true });
  expect(check.diagnostics).toEqual([]);
  const p = await project({ "src/a.js": "try { a(); } catch {}" });
  const launch = { ...launchOf(runnable!), args: resolveArgs(check.header, {}).args, rehearsal: true };
  const state = await (await p.openRuns().start(launch)).settled;
  expect(state).toMatchObject({
    status: "completed",
    asks: { failed: 0 },
    value: {
      conclusion: expect.any(String),
      findings: expect.any(Array),
      verified: expect.any(Array),
      notCovered: expect.any(Array),
    },
  });
});
