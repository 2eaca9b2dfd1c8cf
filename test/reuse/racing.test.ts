import fs from "node:fs";
import { expect, test } from "vitest";
import { call, say } from "../support/modelServer";
import { until } from "../support/project";
import { lineage, sources, worker } from "./lineage";

const fix = `agent("fixer").ask("<<fix src/a.txt>>")`;

test.each([
  ["a read", call("read_file", { path: "src/a.txt" })],
  ["a search", call("search", { pattern: "bug" })],
  ["a command", call("run_command", { command: "git --version" })],
])(
  "%s that came while an edit was landing is reused only while the two still overlap",
  async (_what, look) => {
    // The edit goes through the editor, which holds it back until the other subagent has looked.
    let [landing, looked] = [false, false];
    const buffers = {
      unsavedText: (file: string) => (file.endsWith("a.txt") && !looked ? sources["src/a.txt"] : undefined),
      async replaceUnsavedText(file: string, text: string) {
        landing = true;
        await until(() => looked);
        fs.writeFileSync(file, text);
      },
    };
    const p = await lineage(sources, worker, { buffers });
    p.server.model = async (seen) => {
      if (seen.tag !== "look") return worker(seen);
      await until(() => landing);
      looked ||= seen.results.length > 0;
      return seen.results.length > 0 ? say(seen.results[0]) : look;
    };
    const together = `await Promise.all([${fix}, agent("looker").ask("<<look>>")]);`;
    const first = await p.run(together, { allowedCommands: ["git"] });
    const second = await p.amend(first.runId, `${together}\n`);
    const third = await p.amend(second.runId, `await ${fix}; await agent("looker").ask("<<look>>");`);
    expect([second.asked, third.asked, p.read("src/a.txt")]).toEqual([[], ["look"], "fix in a"]);
  },
);
