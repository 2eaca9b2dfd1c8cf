import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

/** Fills a store that has one project with copies of one of its runs, by default the first. */
export function copyRun(home, copies, runId) {
  const project = path.join(home, "projects", fs.readdirSync(path.join(home, "projects"))[0]);
  runId ??= fs.readdirSync(path.join(project, "runs"))[0];
  const card = fs.readFileSync(path.join(project, "cards", `${runId}.json`), "utf8");
  for (let made = 0; made < copies; made++) {
    const copy = `dwfrun-${randomUUID()}`;
    fs.cpSync(path.join(project, "runs", runId), path.join(project, "runs", copy), { recursive: true });
    fs.writeFileSync(path.join(project, "cards", `${copy}.json`), card.replace(runId, copy));
  }
}
