// Nothing in a worktree may lead back into the workspace, where a test would pass on the wrong code.
import fs from "node:fs";
import { expect, test } from "vitest";
import { Rehousing } from "../../extension/workspace/worktrees/rehousing";
import { MERGED, setUp } from "./setUp";

test.each(["tracked", "ignored"])(
  "%s links that come back by any way lead into the worktree",
  async (how) => {
    const w = await setUp({ "src/f": "real", ".gitignore": how === "ignored" ? "links\n" : "" });
    const [outer, name] = w.at(".").split("/").slice(-2);
    fs.mkdirSync(w.at("links"));
    fs.symlinkSync(w.at("."), w.at("../alias"));
    fs.symlinkSync(w.at("src"), w.at("../linked-package"));
    const targets = [`../../../${outer}/${name}/src`, w.at("../alias/src"), "../../linked-package"];
    for (const [at, target] of targets.entries()) fs.symlinkSync(target, w.at(`links/${at}`));
    fs.symlinkSync(w.at("../alias/src/unmade"), w.at("links/dangling"));
    const tree = w.tree("w");
    await tree.sh("for n in 0 1 2; do printf $n >> links/$n/f; done; touch links/dangling");
    expect([w.read("src/f"), fs.readdirSync(w.at("src"))]).toEqual(["real", ["f"]]);
    expect([await tree.read("src/f"), await tree.call("changed-files")]).toEqual([
      "real012",
      ["src/f", "src/unmade"],
    ]);
  },
);

test("a relative link to another place still leads there, and one to a folder above is cut off", async () => {
  const w = await setUp({ f: "real" }, { "../sibling/lib": "lib" });
  fs.symlinkSync("../sibling", w.at("sibling"));
  fs.symlinkSync(w.at(".."), w.at("above"));
  const tree = w.tree("w");
  const line = `cat sibling/lib; printf x > above/${w.at(".").split("/").at(-1)}/f`;
  expect(await tree.call("run", "sh", ["-c", line])).toMatchObject({
    stdout: "lib",
    stderr: expect.stringMatching(/Cut off in this worktree.*: above\]/),
  });
  expect([w.read("f"), await tree.call("changed-files")]).toEqual(["real", []]);
});

test("worktrees do not share a build folder that is a link to another disk", async () => {
  const w = await setUp({ ".gitignore": "target\n" }, { "../scratch/built": "old" });
  fs.symlinkSync(w.at("../scratch"), w.at("target"));
  await w.tree("first").sh("printf first > target/built");
  expect([await w.tree("second").sh("cat target/built"), w.read("target/built")]).toEqual(["old", "old"]);
});

test("a tracked or ignored file that names the workspace names the worktree there, and is no change", async () => {
  const w = await setUp({ f: "real", ".gitignore": "local.sh\n" });
  const script = `printf +  >> '${w.at("f")}'\n`;
  w.write({ "check.sh": script, "local.sh": script });
  fs.writeFileSync(w.at("latin.sh"), Buffer.concat([Buffer.from("# \xe9\n", "latin1"), Buffer.from(script)]));
  const run = async (name) => {
    const tree = w.tree(name);
    return [await tree.sh(`for s in *.sh; do sh $s; done; cat f`), await tree.call("changed-files")];
  };
  expect(await run("first")).toEqual(["real+++", ["f"]]);
  w.write({ "later.sh": script });
  expect(await run("second")).toEqual(["real++++", ["f"]]);
  expect([await run("third"), w.read("f"), await w.folders()]).toEqual([["real++++", ["f"]], "real", 1]);
});

test.each([
  ["a borrowed", "true"],
  ["a kept", "touch out"],
])("no path of %s folder is read by a subagent, or merged", async (_which, line) => {
  const w = await setUp({ f: "real", ".gitignore": "out\n" });
  const script = `cat '${w.at("f")}'\n`;
  w.write({ "check.sh": script });
  const tree = w.tree("w");
  await tree.sh(`${line}; printf mine > f; echo true >> check.sh; pwd > where`);
  expect(await tree.read("check.sh")).toBe(`${script}true\n`);
  await tree.put("new.sh", script);
  expect(await tree.sh("sh check.sh; sh new.sh")).toBe("minemine");
  expect(await tree.merge()).toEqual(MERGED);
  expect(["check.sh", "new.sh", "where"].map(w.read)).toEqual([`${script}true\n`, script, `${w.at(".")}\n`]);
});

test("a workspace at a path as short as a route is repointed only where that is a path", () => {
  const origin = { tops: ["/usr"], source: { top: "/usr" }, pool: { folder: "/pool" } };
  const text = `get("/usr"); get("/usr/login"); load("/usr/bin/x"); sh("cd /usr && make")`;
  const bytes = new Rehousing(origin, "/own", () => {}).intoFolder("a.ts", "file", Buffer.from(text));
  expect(String(bytes)).toBe(`get("/usr"); get("/usr/login"); load("/own/bin/x"); sh("cd /own && make")`);
});
