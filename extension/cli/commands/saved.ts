import fs from "node:fs";
import { argsSignature } from "../../app/scripts/scriptFacts";
import {
  findSaved,
  listSaved,
  savedFile,
  type SavedWorkflow,
  type Scope,
  writeSaved,
} from "../../app/saved/library";
import { readSource } from "../../app/scripts/sourceFile";
import { compile } from "../compiler";
import { compileToRun } from "../scriptFile";
import {
  EXIT,
  labelled,
  oneLine,
  paint,
  plain,
  print,
  printAside,
  printJson,
  requireApproval,
} from "../terminal";

interface SaveFlags {
  name: string;
  scope: Scope;
  description?: string;
  whenToUse?: string;
  yes?: boolean;
}

export async function save(file: string, { name, scope, yes, ...fields }: SaveFlags): Promise<number> {
  const target = savedFile(process.cwd(), scope, name);
  const { source, header } = compileToRun(file, readSource(file));
  const { withHeader } = await import("../../app/saved/header");
  const replace = fs.existsSync(target.path);
  if (replace) {
    if (!yes) printAside(`${plain(target.path)} already exists.`);
    await requireApproval("Replace it?", yes);
  }
  await writeSaved(target, withHeader(source, header, name, fields), replace);
  print(`${replace ? "Replaced" : "Saved"} ${plain(target.path)}`);
  const hidden = findSaved(process.cwd(), name)?.path !== target.path;
  print(
    hidden ? "In this folder, the project's workflow of that name hides it." : `Run it with: dwf run ${name}`,
  );
  return EXIT.ok;
}

function describe({ name, scope, path, header, problem, hidden }: SavedWorkflow): string {
  const present = (text: string | undefined) => (text ? [text] : []);
  const place = paint("dim", `(${scope}${hidden ? ", hidden by the project's" : ""})`);
  const title = `${paint("bold", oneLine(name))} ${place} ${oneLine(header?.description ?? "", 200)}`;
  const rows = labelled([
    ["When", present(oneLine(header?.whenToUse ?? "", 200))],
    ["Args", present(argsSignature(header))],
    ["Broken", problem ? [problem, path] : []],
  ]);
  return [title.trimEnd(), ...present(rows)].join("\n");
}

export async function saved({ json }: { json?: boolean }): Promise<number> {
  const workflows = await listSaved(process.cwd(), (request) => Promise.resolve(compile(request)));
  if (json) printJson(workflows.map(({ header, ...workflow }) => ({ ...workflow, ...header })));
  else if (workflows.length > 0) print(workflows.map(describe).join("\n"));
  else print("No workflow is saved. Save one with: dwf save FILE --name NAME --scope project");
  return EXIT.ok;
}
