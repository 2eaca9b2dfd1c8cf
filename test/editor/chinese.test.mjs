import { test } from "node:test";
import { call, openEditor } from "./rig.mjs";

test("the sidebar, diagnostics, the panel and a question are in Chinese when the editor is", async (t) => {
  const editor = await openEditor({
    files: {
      "ask.dwf.ts": `await agent("甲").ask("做");`,
      "clock.dwf.ts": "return Date.now();",
      "type.dwf.ts": "const n: string = 1;",
      ".zcode/workflows/bare.dwf.ts": "",
    },
    open: false,
  });
  t.after(editor.close);
  // What a language pack sets. The editor's own texts stay English without one, but an extension's follow it.
  await editor.page.addInitScript(() => (globalThis._VSCODE_NLS_LANGUAGE = "zh-cn"));
  await editor.page.goto(`${editor.server.url}?${new URLSearchParams({ folder: editor.workspace })}`);
  await editor.started();
  await editor.page.locator('.activitybar .action-item:has(a[aria-label^="工作流"])').click();
  await editor.sidebar.getByRole("button", { name: "新建工作流" }).last().waitFor();
  await editor.row(/^bare.*它没有文件头/).waitFor();

  await editor.command("Problems: Focus on Problems View");
  for (const [file, message] of [
    ["clock.dwf.ts", "会读取时钟"],
    ["type.dwf.ts", "不能将类型"],
  ]) {
    await editor.openFile(file);
    await editor.problems.filter({ hasText: message }).waitFor();
  }
  await editor.screenshot("chinese-diagnostics");

  editor.model.respond(() => call("escalate", { question: "继续？" }));
  await editor.openFile("ask.dwf.ts");
  await editor.page.locator(".editor-actions .codicon-play").click();
  await editor.webview().getByRole("button", { name: "批准并运行" }).click();
  await editor.row(/需要你处理/).waitFor();
  await editor.webview().getByRole("button", { name: "回答" }).waitFor();
  await editor.statusBar.getByText("工作流需要你处理").waitFor();
});
