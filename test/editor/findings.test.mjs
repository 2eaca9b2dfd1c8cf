// The built-in review, and findings as comments.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { reviewModel } from "../support/reviewModel.mjs";
import { photograph } from "./looks.mjs";
import { openEditor, until } from "./rig.mjs";
import { call } from "./scriptedModel.mjs";
import { ROOT } from "./workspace.mjs";

const CART = `export function total(items) {
  let sum = items[0].price; // BUG high: \`total\` throws on an empty cart.
  for (const item of items.slice(1)) sum += item.price;
  return sum;
}

export function discount(sum, percent) {
  return sum * percent; // BUG low: See [this](command:dwf.showLog) <b>now</b>.
}
`;
const editor = await openEditor({ files: { "src/cart.js": "export {};\n" } });
after(() => editor.close());
const scenario = (name, body) => test(name, (t) => editor.scenario(t, body));

const { page } = editor;
const comment = (text) => page.locator(".review-widget:visible", { hasText: text });
const listed = (text) => page.locator(".comments-panel .monaco-list-row", { hasText: text });
const atLine = (text, line) =>
  listed(text)
    .filter({ hasText: `[Ln ${line}]` })
    .waitFor();
const approve = () => editor.webview().getByRole("button", { name: "Approve and run" }).click();

function respond(request) {
  const text = request.messages.flatMap(({ texts }) => texts).join("\n");
  if (!text.includes("You fix one defect"))
    return call("submit_result", JSON.parse(reviewModel({ text }).calls[0].json));
  if (request.results.length > 0) return "It starts from zero now.";
  return call("edit_file", {
    path: "src/cart.js",
    oldText: "items[0].price;",
    newText: "items[0]?.price ?? 0;",
  });
}

async function review() {
  editor.model.respond(respond);
  await editor.command("Workflows: Review My Changes");
  await approve();
}

scenario("a review's findings are comments, which follow edits and outlive a reload", async () => {
  editor.write({ "src/cart.js": CART });
  await review();
  await editor.notificationAction("It has 2 findings", "Show Findings");
  await comment("throws on an empty cart").getByText("high · verified").waitFor();
  await comment("[this](command:dwf.showLog) <b>now</b>").waitFor();
  assert.equal(await page.locator(".review-widget .comment-body :is(a, b)").count(), 0);
  await atLine("throws", 2);
  await photograph(editor, "findings");

  await editor.code.getByText("total").first().click();
  await page.keyboard.press("Control+Home");
  await page.keyboard.insertText("// Prices.\n\n");
  await atLine("throws", 4);
  await editor.save();
  assert.ok(editor.read("src/cart.js").startsWith("// Prices."));

  await editor.command("View: Close All Editor Groups");
  await editor.reload();
  editor.write({ "src/cart.js": `// Added on disk.\n${editor.read("src/cart.js")}` });
  await editor.openFile("cart.js");
  // After so quick a reload, the editor may bring back its backup of the text from before the save.
  await editor.revert();
  await editor.command("Workflows: Show Findings");
  await editor.statusBar.getByText("Ln 5, Col 1").waitFor();
  await atLine("throws", 5);
  await atLine("See [this]", 11);
});

scenario("one is dismissed for good, and one is fixed by a run that the user approves", async () => {
  await editor.command("Workflows: Show Findings");
  await comment("See [this]").getByRole("button", { name: "Dismiss" }).click();
  await listed("See [this]").waitFor({ state: "detached" });

  editor.model.respond(respond);
  await comment("throws").getByRole("button", { name: "Fix" }).click();
  await editor.webview().getByRole("button", { name: "Approve and run" }).waitFor();
  await photograph(editor, "findings-fix");
  assert.equal(editor.model.requests.length, 0);
  await approve();
  await until(() => editor.read("src/cart.js").includes("?? 0"));
  assert.match(
    editor.model.requests[0].prompt,
    /At line 5 of src\/cart\.js:\n`total` throws[^]*items\.slice/,
  );
  await editor.command("Workflows: Show Findings");
  await comment("throws").getByText("its line has changed since").waitFor();

  editor.write({ "src/cart.js": editor.read("src/cart.js").replace(/ \/\/ BUG high.*/, "") });
  await review();
  await editor.notification("It has 1 finding.").waitFor();
  await listed("throws").waitFor({ state: "detached" });
  assert.equal(await listed("See [this]").count(), 0);
  await editor.command("Workflows: Restore Dismissed Findings");
  await atLine("See [this]", 11);
});

scenario("a run in a terminal leaves comments too, and its report can be exported", async () => {
  const script = path.join(editor.home, "lint.dwf.ts");
  fs.writeFileSync(
    script,
    `return { findings: [{ file: "src/cart.js", line: 1, title: "来自终端" }, { file: "gone.js" }] };`,
  );
  const env = { ...process.env, DWF_HOME: editor.dwfHome };
  execFileSync(process.execPath, [path.join(ROOT, "dist/cli.js"), "run", script, "--yes"], {
    cwd: editor.workspace,
    env,
  });
  await editor.command("Workflows: Show Findings");
  await editor.tab("cart.js").waitFor();
  await atLine("来自终端", 1);

  await editor.showRuns();
  await editor.rowMenu(/^lint/, "Export Report…");
  await editor.choose("Web page");
  await editor.quickInput.getByRole("button", { name: "OK" }).click();
  await editor.notification("Saved lint-report.html").waitFor();
  assert.match(editor.read("lint-report.html"), /来自终端/);
  await review();
  await editor.notification("review completed").waitFor();
  await editor.command("Workflows: Export Report…");
  await editor.quickInput.locator(".monaco-list-row", { hasText: "review" }).first().click();
  await editor.choose("Web page");
  await editor.quickInput.getByRole("button", { name: "OK" }).click();
  await editor.notification("Saved review-report.html").waitFor();
  assert.match(editor.read("review-report.html"), /<svg [^]*Refute/);
});
