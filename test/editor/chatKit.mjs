import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { openEditor, until } from "./rig.mjs";

export const GREET = `/* zcode-workflow
description: Greet someone
args:
  who: { type: string, required: true }
  times: { type: number, default: 1 }
*/
return "Hello " + args.who;`;

export const HOLES = `const base = 40;
const first = await hole<number>("Work out the total", "Add two to the base.");
const second = await hole<{ ok: boolean }>("Give the verdict");
return { first, second };`;

/** An editor whose global workflows are in a folder of its own, with the tool driver loaded. */
export async function openChatEditor(t, files) {
  const userHome = (process.env.HOME = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-user-")));
  const editor = await openEditor({ files, open: false });
  t.after(async () => {
    await editor.close();
    fs.rmSync(userHome, { recursive: true, force: true, maxRetries: 5 });
  });
  const driver = path.join(editor.home, "driver");
  fs.cpSync(path.join(import.meta.dirname, "chatDriver"), driver, { recursive: true });
  const remote = `vscode-remote://${new URL(editor.server.url).host}${driver}`;
  await editor.open({
    folder: editor.workspace,
    payload: JSON.stringify([["extensionDevelopmentPath", remote]]),
  });
  const port = await until(() => fs.readFileSync(path.join(editor.home, "driver-port"), "utf8"));

  /** Resolves to `{ text }` or `{ error }`. */
  async function invoke(name, input = {}, signal) {
    const body = JSON.stringify({ name: `dwf_${name}`, input });
    return (await fetch(`http://127.0.0.1:${port}`, { method: "POST", body, signal })).json();
  }
  // This also fills the chat view's model picker.
  await until(async () => (await invoke("listModels")).text?.includes("scripted/large"));
  const approve = () => editor.webview().getByRole("button", { name: "Approve and run" }).click();
  return { editor, userHome, invoke, approve };
}

/** The chat view, as a user sees it. */
export class ChatView {
  constructor(editor) {
    this.editor = editor;
    this.view = editor.page.locator(".interactive-session");
    this.reply = this.view.locator(".interactive-response.chat-most-recent-response");
  }

  async pickModel(name) {
    const { page } = this.editor;
    await this.view.getByRole("button", { name: /^Pick Model/ }).click();
    for (const hasText of ["Other Models", name]) {
      const row = page.locator(".context-view .monaco-list-row", { hasText });
      // The menu takes no click until the mouse has moved over it.
      await row.hover({ force: true });
      await row.click();
    }
  }

  async send(text) {
    const input = this.view.locator(".interactive-input-editor");
    await until(async () => (await this.view.locator(".chat-response-loading").count()) === 0);
    // A notification may lie over the box, so it is not clicked.
    await input.getByRole("textbox").focus();
    const { keyboard } = this.editor.page;
    await keyboard.press("Control+A");
    await keyboard.insertText(`${text} `);
    await keyboard.press("Enter");
  }

  /** Waits for the latest reply to say this. */
  says(text) {
    return this.reply.filter({ hasText: text }).waitFor();
  }

  click(button) {
    return this.reply.getByRole("button", { name: button, exact: true }).click();
  }
}
