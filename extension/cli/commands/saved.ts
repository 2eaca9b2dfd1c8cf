import { saveWorkflow } from "../../app/saved/save";
import { argsSignature } from "../../app/scripts/scriptFacts";
import { findSaved, listSaved, type SavedWorkflow, type Scope } from "../../app/saved/library";
import { readSource } from "../../app/scripts/sourceFile";
import { openProject } from "../project";
import { compileToRun } from "../scriptFile";
import { EXIT, labelled, plainLine, paint, plain, print, printJson } from "../terminal";

interface SaveFlags {
  name: string;
  scope: Scope;
  description?: string;
  whenToUse?: string;
  yes?: boolean;
}

export async function save(file: string, { name, scope, yes, ...fields }: SaveFlags): Promise<number> {
  const { source } = compileToRun(file, readSource(file));
  const target = await saveWorkflow(openProject({ yes }), { name, scope, source, fields });
  print(`${target.replaced ? "Replaced" : "Saved"} ${plain(target.path)}`);
  const hidden = findSaved(process.cwd(), name)?.path !== target.path;
  print(
    hidden ? "In this folder, the project's workflow of that name hides it." : `Run it with: dwf run ${name}`,
  );
  return EXIT.ok;
}

function describe({ name, scope, path, header, problem, hidden }: SavedWorkflow): string {
  const present = (text: string | undefined) => (text ? [text] : []);
  const place = paint("dim", `(${scope}${hidden ? ", hidden by the project's" : ""})`);
  const title = `${paint("bold", plainLine(name))} ${place} ${plainLine(header?.description ?? "", 200)}`;
  const rows = labelled([
    ["When", present(plainLine(header?.whenToUse ?? "", 200))],
    ["Args", present(argsSignature(header))],
    ["Broken", problem ? [problem, path] : []],
  ]);
  return [title.trimEnd(), ...present(rows)].join("\n");
}

export async function saved({ json }: { json?: boolean }): Promise<number> {
  const workflows = await listSaved(process.cwd(), openProject().compile);
  if (json) printJson(workflows.map(({ header, ...workflow }) => ({ ...workflow, ...header })));
  else if (workflows.length > 0) print(workflows.map(describe).join("\n"));
  else print("No workflow is saved. Save one with: dwf save FILE --name NAME --scope project");
  return EXIT.ok;
}
