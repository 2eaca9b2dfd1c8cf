// Scripts, page objects and checks that the panel tests and their bench share.
import assert from "node:assert/strict";
import axe from "axe-core";
import { until } from "./workspace.mjs";

export const AUDIT = `/* zcode-workflow
description: Review each source file, and sum up what is found.
args:
  focus:
    type: string
    description: What the reviewers look for.
    default: lost errors
  depth:
    type: number
*/
interface Finding {
  /** What goes wrong. */
  issue: string;
  line: number;
  severity: "high" | "low";
}

artifact.metrics("totals", { title: "Totals", metrics: [{ field: "checked", label: "Files checked" }] });
artifact.chart("sizes", { title: "Findings by file", type: "bar", x: { field: "path" }, y: { field: "count" } });
artifact.table("list", { title: "Files", key: "path", columns: [{ field: "path" }, { field: "count" }] });
artifact.board("board", { title: "Progress", key: "path", status: "stage", columns: ["reading", "done"] });

phase("Find the sources");
const paths = await files.glob("src/*.ts");
log(\`Found \${paths.length} files\`);

phase("Review each file");
let checked = 0;
const found = await Promise.all(
  paths.map(async (path) => {
    report({ path, stage: "reading" }, "board");
    try {
      const findings = await agent(\`Reviewer: \${path}\`).ask<Finding[]>(\`Review \${path} for \${args.focus}.\`);
      report({ path, stage: "done" }, "board");
      report({ path, count: findings.length }, "sizes");
      report({ path, count: findings.length }, "list");
      report({ checked: ++checked }, "totals");
      return findings.map((finding) => ({ path, ...finding, status: "verified" }));
    } catch {
      report({ path, stage: "skipped" }, "board");
      return [];
    }
  }),
);
const findings = found.flat();

phase("Sum up");
const version = await world.run("git", ["log", "--format=%s by %an", \`-\${paths.length}\`]);
let conclusion = "Nothing was found.";
if (findings.length > 0) conclusion = await agent("Editor").ask(\`Sum up: \${JSON.stringify(findings)}\`);

return { conclusion, findings, verified: [{ command: "git log", covered: version.stdout }], notCovered: ["Generated code"] };
`;

export const SOURCES = Object.fromEntries(
  ["alpha", "beta", "gamma 总结"].map((name) => [`src/${name}.ts`, "// one\n// two\n// three\n"]),
);

/** 20 steps a phase: four subagents take five turns each on what the last phase made. */
export function wideScript(phases) {
  const times = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");
  const turn = (at) => `const text${at + 1} = await worker.ask("Turn ${at}: " + text${at});`;
  const lane = (stage, at) => `future(async () => {
    const worker = agent("Worker ${stage}.${at}");
    const text0 = notes${stage};
    ${times(5, turn)}
    return text5;
  }),`;
  const stage = (at) => `phase("Stage ${at}");
    const notes${at + 1} = (await Promise.all([${times(4, (each) => lane(at, each))}])).join();`;
  return `const notes0 = "";\n${times(phases, stage)}\nreturn notes${phases};\n`;
}

export const THEMES = {
  "Light Modern": "vscode-light",
  "Default High Contrast": "vscode-high-contrast",
  "Default High Contrast Light": "vscode-high-contrast-light",
  "Dark Modern": "vscode-dark",
};

export class PanelPage {
  constructor(editor) {
    this.editor = editor;
    this.frame = editor.webview();
    this.body = this.frame.locator("body");
  }

  role(role, name) {
    return this.frame.getByRole(role, { name, exact: typeof name === "string" });
  }

  button = (name) => this.role("button", name);
  tab = (name) => this.role("tab", name);
  text = (text) => this.frame.getByText(text).first();
  tile = (name) => this.frame.locator(".canvas").getByRole("button", { name });
  ask = (name) => this.role("listbox", "Asks").getByRole("option", { name });
  section = (title) => this.frame.locator(".section", { has: this.role("heading", title) });
  /** Waits for the focus to get there, where the bare keyboard would send a key to wherever it still was. */
  focused = (text) => this.frame.locator(":focus").filter({ hasText: text });

  async pressInQuickPick(title, key) {
    const pick = this.editor.quickInput.filter({ hasText: title, visible: true });
    await pick.waitFor();
    await this.editor.press(key);
    await pick.waitFor({ state: "hidden" });
  }

  /** A run's toast can come at any moment, even from an earlier test, and lie over what is to be clicked. */
  clickThroughToasts() {
    return this.editor.page.addStyleTag({
      content: ".notifications-toasts * { pointer-events: none !important }",
    });
  }

  async reloadWindow() {
    await this.editor.reload();
    await this.clickThroughToasts();
  }

  drawn() {
    return this.frame.locator('.canvas[aria-busy="false"] .tile').first().waitFor();
  }

  async useTheme(name) {
    await this.editor.configure({ "workbench.colorTheme": name });
    await until(async () => (await this.body.getAttribute("data-vscode-theme-kind")) === THEMES[name]);
  }

  /** No serious axe-core finding, and nothing wider than the pane. */
  async assertSound(where) {
    await this.frame.locator('.canvas[aria-busy="true"]').waitFor({ state: "detached" });
    await this.body.evaluate(`${axe.source}; undefined`);
    const { violations } = await this.body.evaluate(() => globalThis.axe.run({ preload: false }));
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, steps }) =>
        steps.map(({ target, failureSummary }) => `${id} ${target}: ${failureSummary}`),
      );
    assert.deepEqual(serious, [], where);
    const spilling = await this.body.evaluate((body) =>
      [body.parentElement, ...body.querySelectorAll(".plan, .scroll, .notices")]
        .filter((box) => box.scrollWidth > box.clientWidth + 1)
        .map((box) => box.className || box.tagName),
    );
    assert.deepEqual(spilling, [], where);
  }
}

export async function openPanel(editor, file, command = "Workflows: Run Workflow") {
  await editor.openFile(file);
  await editor.command(command);
  const panel = new PanelPage(editor);
  await panel
    .role("heading", new RegExp(file.replace(".dwf.ts", "")))
    .first()
    .waitFor({ state: "attached" });
  return panel;
}
