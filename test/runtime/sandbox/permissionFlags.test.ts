import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { finish } from "../../support/launch";
import { project } from "../../support/project";

test.skipIf(process.platform === "win32")(
  "a runtime that rejects the permission flags still runs scripts",
  async () => {
    const p = await project({ "a.txt": "a" });
    const node = process.execPath;
    const wrapper = `#!/bin/sh\ncase "$*" in *permission*) echo "bad option" >&2; exit 9;; esac\nexec "${node}" "$@"\n`;
    fs.writeFileSync(p.at("runtime"), wrapper, { mode: 0o755 });
    process.execPath = p.at("runtime");
    onTestFinished(() => void (process.execPath = node));

    const runs = p.openRuns();
    const both = await Promise.all([1, 2].map(() => finish(runs, `return await files.read("a.txt");`)));
    expect(both).toMatchObject([{ value: "a" }, { value: "a" }]);
  },
);
