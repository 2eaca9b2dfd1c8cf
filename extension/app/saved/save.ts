import fs from "node:fs";
import { t } from "@vscode/l10n";
import { oneLine } from "../../wording/text";
import { commandsOf } from "../../wording/words";
import type { Project } from "../project";
import { compileOrRefuse } from "../scripts/compile";
import type { HeaderFields } from "./header";
import { nameIn, savedFile, type Scope, writeSaved } from "./library";

export interface SaveRequest {
  name: string;
  scope: Scope;
  source: string;
  /** Laid over the script's own header. */
  fields?: HeaderFields;
  /** Describes a script that does not describe itself. */
  label?: string;
  /** The request did not come from the user, so they are asked even about a new file. */
  unasked?: boolean;
}

export async function saveWorkflow(project: Project, request: SaveRequest) {
  const name = nameIn(request.name);
  const { scope, fields = {}, label = name, unasked } = request;
  project.requireTrust();
  const file = savedFile(project.workspace, scope, name, request.source);
  // Its YAML library is too large to load with every command.
  const { withHeader } = await import("./header");
  const compiled = (source: string) =>
    compileOrRefuse(project, { source, file: name, consequence: t("Nothing was saved.") });
  const script = await compiled(
    withHeader(request.source, (await compiled(request.source)).header, label, fields),
  );

  const replaced = fs.existsSync(file.path);
  if (replaced || unasked) {
    const where = scope === "project" ? t("this project") : t("all projects");
    const commands = commandsOf(script).map((line) => oneLine(line, 120));
    await project.person.confirm({
      topic: "save",
      question: replaced
        ? t("Replace the workflow saved as {0} for {1}?", name, where)
        : t("Save {0} for {1}?", name, where),
      detail: [
        oneLine(script.header?.description ?? "", 400),
        commands.length > 0 ? t("Commands: {0}", commands.join("; ")) : t("Commands: none"),
        file.path,
      ].join("\n"),
      action: replaced ? t("Replace") : t("Save"),
    });
  }
  // Written behind an open buffer, the file could not be saved from there again.
  if (!(replaced && (await project.saveIfOpen?.(file.path, script.source))))
    await writeSaved(file, script.source, replaced);
  return { ...file, replaced };
}
