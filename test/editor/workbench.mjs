// Page objects: the editor as a user sees it. Methods that return a locator do not wait.
import fs from "node:fs";
import path from "node:path";
import { ROOT, until } from "./workspace.mjs";

/**
 * Says whether it clicked, so that a retry can never click twice. A list redraws and reuses its rows, so
 * the element is checked again in the very turn of the click.
 */
function clickNow(locator, text = "") {
  return locator.evaluateAll((elements, text) => {
    const shown = elements.find(
      (element) =>
        element.checkVisibility({ visibilityProperty: true }) && element.textContent.includes(text),
    );
    shown?.click();
    return Boolean(shown);
  }, text);
}

function hasRowUnder(row) {
  const next = row.parentElement.querySelector(`[data-index="${Number(row.dataset.index) + 1}"]`);
  return Number(next?.ariaLevel) > Number(row.ariaLevel);
}

export class Workbench {
  #input;

  constructor(page) {
    this.page = page;
    this.quickInput = page.locator(".quick-input-widget");
    this.#input = this.quickInput.locator("input[type=text]");
    this.dialog = page.locator(".monaco-dialog-box");
    this.statusBar = page.locator(".part.statusbar");
    this.sidebar = page.locator(".part.sidebar");
    this.problems = page.locator(".markers-panel .monaco-list-row");
    this.code = page.locator(".editor-group-container.active .monaco-editor .view-lines").first();
  }

  /** Waits until the window has loaded and knows the extension. */
  async ready() {
    await this.activity().waitFor();
    await this.started();
  }

  /** Until then the window may still restore a view or an editor, and move the focus there. */
  async started() {
    await this.page.waitForFunction(() => performance.getEntriesByName("code/didStartWorkbench").length > 0);
  }

  /** The editor's own reload saves its open tabs and views first; the browser's may not. */
  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await this.ready();
  }

  option(label) {
    return this.quickInput
      .locator(".monaco-list-row")
      .filter({ has: this.page.getByText(label, { exact: true }) })
      .first();
  }

  choose(label) {
    return until(() => clickNow(this.option(label), label));
  }

  type(text) {
    return this.#input.fill(text);
  }

  /** Presses a key in the quick input, even if a panel that was loading has taken the focus. */
  press(key) {
    return this.#input.press(key);
  }

  async #quickOpen(prefix, label) {
    // Anything that takes the focus, such as a panel that finishes loading, closes the palette.
    await until(async () => {
      await this.page.keyboard.press("F1");
      await this.#input.fill(prefix + label, { timeout: 3000 });
      await this.option(label).waitFor({ timeout: 5000 });
      return clickNow(this.option(label), label);
    });
  }

  /** Runs a command by its whole title in the palette. */
  command(title) {
    return this.#quickOpen(">", title);
  }

  async openFile(name) {
    await this.#quickOpen("", name);
    await this.page.locator(".editor-group-container.active .tab.active", { hasText: name }).waitFor();
    await this.code.waitFor();
  }

  save() {
    return this.#makeClean("File: Save");
  }

  revert() {
    return this.#makeClean("File: Revert File");
  }

  /** The tab stays dirty for a moment after the disk has its text, and closing it then would ask what to do. */
  async #makeClean(title) {
    await this.command(title);
    await this.page
      .locator(".editor-group-container.active .tab.active.dirty")
      .waitFor({ state: "detached" });
  }

  tab(title) {
    return this.page.locator(".tabs-container .tab", { hasText: title });
  }

  /** A visible webview's document. With several side by side, `index` counts in the order they opened. */
  webview(index = -1) {
    return this.page
      .locator("iframe.webview.ready:visible")
      .nth(index)
      .contentFrame()
      .frameLocator("#active-frame");
  }

  /** Opens a script, runs it from the palette and approves it. Waits for the run view, which takes the focus as it loads. */
  async runWorkflow(name) {
    await this.openFile(name);
    await this.command("Workflows: Run Workflow");
    await this.webview().getByRole("button", { name: "Approve and run" }).click();
    await this.webview().locator(".run-status").waitFor();
  }

  activity() {
    return this.page.locator(".activitybar .action-item", {
      has: this.page.locator('a[aria-label^="Workflows"]'),
    });
  }

  async showRuns() {
    // A click on the view that is already chosen would close it.
    if ((await this.activity().getAttribute("aria-selected")) !== "true") await this.activity().click();
    await this.sidebar.locator(".pane-header", { hasText: "Workflow Runs" }).waitFor();
  }

  /** A row of the sidebar's tree, by accessible label. */
  row(name) {
    return this.sidebar.getByRole("treeitem", { name }).first();
  }

  /** Waits for a row under it, since the editor folds a row again if the list is redrawn while it loads. */
  async expand(name) {
    const folded = this.row(name).and(this.page.locator("[aria-expanded=false]"));
    await until(async () => {
      await clickNow(folded.locator(".monaco-tl-twistie"));
      return this.row(name).evaluate(hasRowUnder);
    });
  }

  async rowAction(name, action) {
    // A button shows only under the mouse, and a new card moves the row away from it.
    await until(async () => {
      await this.row(name).hover();
      return clickNow(this.row(name).getByRole("button", { name: action }));
    });
  }

  async rowMenu(name, item) {
    await this.row(name).click({ button: "right" });
    const entry = this.page.getByRole("menuitem", { name: item });
    // A menu ignores clicks just after it opens, but takes keys at once.
    await entry.hover();
    await entry.press("Enter");
  }

  notification(text) {
    return this.page.locator(".notifications-toasts .notification-list-item", { hasText: text }).first();
  }

  async notificationAction(text, action) {
    await until(() => clickNow(this.notification(text).getByRole("button", { name: action, exact: true })));
  }

  async dialogAction(action) {
    await this.dialog.getByRole("button", { name: action, exact: true }).click();
  }

  /** What a model's tool call asks is a notification first, and a dialog only on request. */
  async decideForChat(action) {
    await until(() => clickNow(this.statusBar.getByRole("button", { name: "Chat awaits your decision" })));
    await this.dialogAction(action);
  }

  /** Opens the quick-pick of a question from its notification. */
  async openQuestion(text) {
    await this.notificationAction(text, "Answer");
    await this.quickInput.getByText(text).first().waitFor();
  }

  /** The texts that extensions show `::before` or `::after` the code of the active editor. */
  decorations(side = "::after") {
    return this.code.locator("span").evaluateAll(
      (spans, side) =>
        spans
          .map((span) => getComputedStyle(span, side).content)
          .filter((content) => content.startsWith('"'))
          .flatMap((content) => content.slice(1, -1).trim().split(", ")),
      side,
    );
  }

  /**
   * Leaves no dialog, toast or open editor for the next test. Notifications are only put away, as when they fade:
   * to dismiss them would end the extension's wait for an answer, which a user's window does not.
   */
  async tidy() {
    await this.statusBar.click({ position: { x: 500, y: 10 }, force: true });
    await this.page.keyboard.press("Escape");
    await this.command("Notifications: Show Notifications");
    const centre = this.page.locator(".notifications-center.visible");
    await until(() => clickNow(centre.getByRole("button", { name: /^Hide Notifications/ })));
    await this.command("View: Close All Editor Groups");
    await this.page.locator(".tabs-container .tab").first().waitFor({ state: "detached" });
  }

  /** Saves out/screenshots/NAME.png. */
  async screenshot(name) {
    const file = path.join(ROOT, "out/screenshots", `${name.replace(/[^\w-]+/g, "-")}.png`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    await this.page.mouse.move(700, 880);
    await this.page.screenshot({ path: file });
    return file;
  }
}
