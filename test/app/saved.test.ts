import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { compile } from "../../language-server/compiler";
import { withHeader } from "../../extension/app/saved/header";
import { project } from "../support/project";

const echo = (word: string) => `/* zcode-workflow
description: Echo
args:
  depth: { type: number, default: 2 }
  target: { type: string, required: true }
*/
return ["${word}", args.depth, args.target];`;

async function withHome(files: Record<string, string>) {
  const p = await project(files);
  p.env.HOME = p.env.USERPROFILE = p.home;
  const global = (name: string) => path.join(p.home, ".zcode/workflows", `${name}.dwf.ts`);
  return { ...p, global };
}

test("a name finds the project's workflow, then the global one, and never a file of that name", async () => {
  const p = await withHome({ "a.dwf.ts": echo("global"), "b.dwf.ts": echo("project"), echo: "#!/bin/sh" });
  const value = async () =>
    (await p.dwf("run", "echo", "-y", "--json", "--arg", "target=x")).settlement.value;
  expect((await p.dwf("save", "a.dwf.ts", "--name", "echo", "--scope", "global")).code).toBe(0);
  expect(fs.readFileSync(p.global("echo"), "utf8")).toBe(echo("global"));
  expect(await value()).toEqual(["global", 2, "x"]);
  await p.dwf("save", "b.dwf.ts", "--name", "echo", "--scope", "project");
  expect(await value()).toEqual(["project", 2, "x"]);
  expect((await p.dwf("saved", "--json")).json).toMatchObject([
    { name: "echo", scope: "project", hidden: false, description: "Echo" },
    { name: "echo", scope: "global", hidden: true },
  ]);

  const bad = await p.dwf("run", "echo", "-y", "--arg", "depth=deep", "--arg", "colour=red");
  expect(bad.code).toBe(2);
  for (const name of ["depth", "colour", "target"]) expect(bad.stderr).toContain(`"${name}"`);
  expect(await p.dwf("run", "ecko", "-y")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Saved: echo"),
  });

  p.write(".zcode/workflows/echo.dwf.ts", "return 1;");
  expect(await p.dwf("run", "echo", "-y")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no header"),
  });
});

test("saving refuses errors and bad names, and replaces only when told to", async () => {
  const p = await withHome({ "a.ts": "return 1;", "b.ts": "return 2;", "bad.ts": "return nothing;" });
  const save = (file: string, name: string, ...flags: string[]) =>
    p.dwf("save", file, "--name", name, "--scope", "project", ...flags);
  expect((await save("bad.ts", "n")).code).toBe(1);
  for (const name of ["../n", "..", "x".repeat(65)]) expect((await save("a.ts", name)).code).toBe(2);
  expect(p.exists(".zcode")).toBe(false);
  await save("a.ts", "n");
  expect(await save("b.ts", "n")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Replace the workflow saved as n"),
  });
  expect(p.read(".zcode/workflows/n.dwf.ts")).toContain("return 1;");
  await save("b.ts", "n", "--yes", "--description", "Two");
  expect(p.read(".zcode/workflows/n.dwf.ts")).toBe('/* zcode-workflow\ndescription: "Two"\n*/\nreturn 2;');
});

test("each broken file is listed with its cause, beside the sound ones", async () => {
  const at = (name: string) => `.zcode/workflows/${name}.dwf.ts`;
  const p = await withHome({
    [at("windows")]: `\uFEFF\r\n${echo("w").replaceAll("\n", "\r\n")}`,
    [at("bare")]: "return 1;",
    [at("open")]: "/* zcode-workflow\ndescription: x\nreturn 1;",
    [at("yaml")]: "/* zcode-workflow\ndescription: a: b\n*/\nreturn 1;",
    [at("types")]: "/* zcode-workflow\ndescription: x\n*/\nreturn nothing;",
    [at("two words")]: echo("w"),
    [at("nested/deep")]: echo("w"),
  });
  p.write(at("latin"), Buffer.from([0xe9, 0x20]));
  const listed = (await p.dwf("saved", "--json")).json;
  expect(Object.fromEntries(listed.map(({ name, problem }) => [name, problem]))).toEqual({
    windows: undefined,
    bare: expect.stringContaining("no header"),
    open: expect.stringContaining("never ends"),
    yaml: expect.stringContaining("not valid YAML"),
    types: expect.stringMatching(/^Line 4: .*nothing/),
    "two words": expect.stringContaining("A name is"),
    latin: expect.stringContaining("not UTF-8"),
  });
  expect((await p.dwf("saved")).stdout).toContain("depth?: number = 2, target: string");
});

test.each([
  ["a clean file", echo("w")],
  ["a BOM, CRLF and a blank line", `\uFEFF\r\n${echo("w").replaceAll("\n", "\r\n")}`],
])("any words survive in the header of %s, and the rest is kept", (_name, source) => {
  const own = compile({ source }).check.header;
  for (const description of [
    "src/**/*.ts",
    "a\n*/\nawait world.run('x');",
    "key: '值' # \\ \u2028 \"",
    "true",
  ]) {
    const saved = withHeader(source, own, "n", { description });
    const { check } = compile({ source: saved });
    expect(check).toMatchObject({ diagnostics: [], commands: [], header: { description, args: own!.args } });
    expect(saved.split(/\*\/\r?\n/).slice(1)).toEqual(['return ["w", args.depth, args.target];']);
  }
});

test("a new field leaves the header's comments, other keys and globs as they were", () => {
  const yaml =
    "# Ask Ops first.\ndescription: Old\nowner: ops\nargs:\n  glob: { type: string, default: src/**/*.ts }\n";
  const source = `\uFEFF\n/* zcode-workflow\n${yaml}*/\nreturn 1;`.replaceAll("\n", "\r\n");
  const { header } = compile({ source }).check;
  const saved = withHeader(source, header, "name", { whenToUse: "Now" });
  expect(saved).toMatch(/# Ask Ops first\.\r\ndescription: Old\r\nowner: ops\r\n/);
  expect(header.args.glob.default).toBe("src/**/*.ts");
  expect(compile({ source: saved }).check.header).toEqual({ ...header, whenToUse: "Now" });
});
