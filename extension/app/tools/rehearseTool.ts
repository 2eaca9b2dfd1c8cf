import type { JsonObject } from "../../base/json";
import { worldOf } from "../../runs/workspaceWorld";
import { keepingSecrets } from "../authoring/snippetTrial";
import { forecast } from "../forecast";
import { termsOf } from "../proposals";
import { compileOrRefuse } from "../scripts/compile";
import { forecastText } from "./runText";
import { PATH, SCRIPT, scriptOf } from "./scriptInput";
import { defineTool } from "./tool";

export const rehearseWorkflow = defineTool<{ script?: string; path?: string; args?: JsonObject }>({
  name: "dwf_rehearseWorkflow",
  reference: "rehearseWorkflow",
  icon: "beaker",
  onlyReads: true,
  description:
    "Tries a whole workflow for free: reads are real, commands are skipped and answers are made up. Gives a range of asks, requests and cost, what was not reached, and the likely cause of a failure. Nothing is stored or changed. Give script or path.",
  properties: {
    script: SCRIPT,
    path: PATH,
    args: { type: "object", description: "Values for the args that the script's header declares." },
  },
  async run({ script: text, path, args = {} }, { host, signal }) {
    const { source, file } = await scriptOf(host, { script: text, path });
    const project = await host.projectOf(file);
    const name = path || "script";
    const script = await compileOrRefuse(project, {
      file: name,
      source,
      consequence: "It was not rehearsed.",
    });
    const world = worldOf(project);
    const found = await forecast(project, { name, script, args }, signal, {
      ...world,
      ...keepingSecrets(world),
    });
    const { settings } = await termsOf(project, {}, script.header);
    const ending = found.cutShort
      ? `The rehearsal ended early. ${found.cutShort}`
      : "The rehearsal completed.";
    return [ending, ...forecastText(found, settings)].join("\n");
  },
});
