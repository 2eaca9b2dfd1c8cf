// A user's hands: real keys and real clicks, at the place where their target shows.
import { until } from "./workspace.mjs";

export function handsOn(editor) {
  const { page } = editor;
  const button = (name) => editor.webview().getByRole("button", { name, exact: true });
  const centre = page.locator(".notifications-center.visible");
  const bell = editor.statusBar.locator('[id="status.notifications"] a');

  async function quickOpen(key, label) {
    // A panel that finishes loading can take the focus, and so close the palette.
    await until(async () => {
      // An open palette keeps the commands that there were when it opened.
      if (await editor.quickInput.isVisible()) await page.keyboard.press("Escape");
      await page.keyboard.press("F1");
      await editor.quickInput.locator("input[type=text]").fill(key + label, { timeout: 3000 });
      await editor.option(label).click({ timeout: 5000 });
      return true;
    });
  }

  async function review(script) {
    await quickOpen("", script);
    await editor.tab(script).waitFor();
    await page.locator(".editor-actions").getByRole("button", { name: "Run Workflow" }).click();
  }

  return {
    button,
    review,
    command: (title) => quickOpen(">", title),

    async approve(script) {
      await review(script);
      await button("Approve and run").click();
    },

    /** Presses a button of a notification, under the bell, where it is whether or not its toast has faded. */
    async fromBell(text, action) {
      if (!(await centre.isVisible())) await bell.click();
      const item = centre.locator(".notification-list-item", { hasText: text }).first();
      await item.getByRole("button", { name: action, exact: true }).click();
      await until(async () => {
        if (await centre.isVisible())
          await centre.getByRole("button", { name: /^Hide Notifications/ }).click({ timeout: 2000 });
        return true;
      });
    },
  };
}
