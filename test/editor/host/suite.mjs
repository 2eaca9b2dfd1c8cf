import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { PATIENCE_MS } from "../workspace.mjs";
import { activate, cases, leaveResults, model } from "./harness.mjs";
import "./language.mjs";
import "./models.mjs";
import "./tools.mjs";

/** The editor calls this. Failures go to the results file, for the outer test to report. */
export async function run() {
  const results = [];
  await activate();
  for (const { name, body } of cases) {
    try {
      const late = sleep(PATIENCE_MS + 5000, undefined, { ref: false }).then(() =>
        assert.fail("It never ended."),
      );
      await Promise.race([body(), late]);
      assert.deepEqual(model.violations.splice(0), []);
      results.push({ name });
    } catch (error) {
      results.push({ name, failure: [error.stack, error.cause?.stack].filter(Boolean).join("\n") });
    }
  }
  leaveResults(results);
}
