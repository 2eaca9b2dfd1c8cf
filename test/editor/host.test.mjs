// Runs host/suite.mjs inside the extension host, and reports each of its cases here.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { runInHost } from "./inHost.mjs";

test("in the extension host", async (t) => {
  const results = await runInHost(path.join(import.meta.dirname, "host/suite.mjs"));
  assert.ok(results.length > 0);
  for (const { name, failure } of results) await t.test(name, () => assert.ok(!failure, failure));
});
