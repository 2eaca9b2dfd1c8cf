import fs from "node:fs";
import { expect, test } from "vitest";
import { applyRevision, draftToRevise, originalOf } from "../../../extension/app/authoring/revision";
import { createCopy } from "../../../extension/app/scripts/drafts";
import { hosted } from "../rig";

const files = { read: (file) => fs.readFileSync(file, "utf8"), write: fs.promises.writeFile };

async function revised() {
  const p = await hosted({ "own.dwf.ts": "return 1;" });
  const copyOf = originalOf(p.root, files, { name: "own", path: p.at("own.dwf.ts") });
  return { p, draft: { name: "own", path: createCopy(p.root, "own", "return 2;"), copyOf } };
}

test("a copy replaces its original only on a yes, and can do so again after a further revision", async () => {
  const { p, draft } = await revised();
  p.user.agrees = false;
  await expect(applyRevision(p.app, files, draft)).rejects.toThrow("Not approved");
  expect(p.read("own.dwf.ts")).toBe("return 1;");
  p.user.agrees = true;
  await applyRevision(p.app, files, draft);
  const next = { ...draft, copyOf: originalOf(p.root, files, draft) };
  await files.write(draft.path, "return 3;");
  await applyRevision(p.app, files, next);
  expect(p.read("own.dwf.ts")).toBe("return 3;");
});

test("an original that was edited since is never replaced, and the next revision starts from it", async () => {
  const { p, draft } = await revised();
  expect((await draftToRevise(p.root, files, { draft })).path).toBe(draft.path);
  p.write("own.dwf.ts", "return 'mine';");
  await expect(applyRevision(p.app, files, draft)).rejects.toThrow("has been edited since");
  expect((await draftToRevise(p.root, files, { draft })).path).toBe(p.at("own.dwf.ts"));
});
