import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { openEditor, until } from "./rig.mjs";
import { writeFiles } from "./workspace.mjs";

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

/**
 * An editor whose global workflows are in a folder of its own, with the tool driver loaded.
 * `secondFolder` holds the files of a folder "api" that is opened beside the first.
 */
export async function openChatEditor(t, files, secondFolder) {
  const userHome = (process.env.HOME = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-user-")));
  const editor = await openEditor({ files, open: false });
  t.after(async () => {
    await editor.close();
    fs.rmSync(userHome, { recursive: true, force: true, maxRetries: 5 });
  });
  const driver = path.join(editor.home, "driver");
  fs.cpSync(path.join(import.meta.dirname, "chatDriver"), driver, { recursive: true });
  const remote = `vscode-remote://${new URL(editor.server.url).host}${driver}`;
  const payload = JSON.stringify([["extensionDevelopmentPath", remote]]);
  if (secondFolder) {
    writeFiles(path.join(editor.home, "api"), secondFolder);
    await editor.openFolders(["my project", "api"], { payload });
  } else await editor.open({ folder: editor.workspace, payload });

  async function post(request, signal) {
    const port = fs.readFileSync(path.join(editor.home, "driver-port"), "utf8");
    return (
      await fetch(`http://127.0.0.1:${port}`, { method: "POST", body: JSON.stringify(request), signal })
    ).json();
  }
  /** Resolves to `{ text }` or `{ error }`. */
  const invoke = (name, input = {}, signal) => post({ name: `dwf_${name}`, input }, signal);
  /** Calls a command as another extension would. */
  const execute = (command, ...args) => post({ command, args });
  // This also fills the chat view's model picker.
  await until(async () => (await invoke("listModels")).text?.includes("scripted/large"));
  const approve = () =>
    editor
      .webview()
      .getByRole("button", { name: /^Approve/ })
      .click();
  // Scenarios are one conversation, so none can pass after one has failed.
  let broken = false;
  const scenario = (name, body) =>
    t.test(name, { skip: broken }, async (t) => {
      broken = true;
      await editor.scenario(t, body);
      broken = false;
    });
  return { editor, userHome, invoke, execute, approve, scenario };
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
    const earlier = await this.reply.evaluateAll(
      ([reply]) => reply?.closest(".monaco-list-row").dataset.index,
    );
    await input.getByRole("textbox").press("Enter");
    // Or else `says` could be content with the reply before.
    await until(() =>
      this.reply.evaluateAll(
        ([reply], earlier) => reply && reply.closest(".monaco-list-row").dataset.index !== earlier,
        earlier,
      ),
    );
  }

  /** Waits for the latest reply to say this. */
  says(text) {
    return this.reply.filter({ hasText: text }).waitFor();
  }

  click(button) {
    return this.reply.getByRole("button", { name: button, exact: true }).click();
  }
}
