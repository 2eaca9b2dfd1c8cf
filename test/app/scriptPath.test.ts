import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { scriptPathIn } from "../../extension/app/scripts/scriptPath";
import { worldOf } from "../../extension/runs/workspaceWorld";

const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "dwf-roots-")));
afterAll(() => fs.rmSync(home, { recursive: true }));
const at = (file: string) => path.join(home, file);
for (const file of ["web/both.ts", "后端 api/both.ts", "后端 api/only.ts", "后端 api/.env", "other/far.ts"]) {
  fs.mkdirSync(path.dirname(at(file)), { recursive: true });
  fs.writeFileSync(at(file), "");
}
fs.symlinkSync(at("后端 api/.env"), at("后端 api/linked.ts"));
fs.symlinkSync(at("other/far.ts"), at("web/out.ts"));

const roots = ["web", "后端 api"].map((name) => ({
  name,
  path: at(name),
  world: worldOf({ workspace: at(name), distDir: path.resolve("dist"), models: {} } as never),
}));

test.each([
  ["only.ts", "后端 api/only.ts"],
  ["后端 api/both.ts", "后端 api/both.ts"],
  ["web/both.ts", "web/both.ts"],
  [at("后端 api/both.ts"), "后端 api/both.ts"],
  ["missing.ts", "web/missing.ts"],
])("among several folders, %s is %s", async (given, file) => {
  expect(await scriptPathIn(roots, given)).toBe(at(file));
});

test.each([
  ["both.ts", `Give one of: ${at("web/both.ts")}, ${at("后端 api/both.ts")}`],
  ["../other/far.ts", "outside the workspace"],
  [at("web/out.ts"), "outside the workspace"],
  [".env", "secrets"],
  ["linked.ts", "secrets"],
])("%s is refused", async (given, cause) => {
  await expect(scriptPathIn(roots, given)).rejects.toThrow(cause);
});
