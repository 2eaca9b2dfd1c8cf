// Opens the extension in a throwaway code-server, through headless Chromium, offline.
// Under run.mjs it is the installed .vsix; under `node --test FILE` it is a copy of the present dist/.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";
import { locate, startCodeServer } from "./codeServer.mjs";
import { spreadRandom } from "./provider/spreadRandom.js";
import { ScriptedModel } from "./scriptedModel.mjs";
import { Workbench } from "./workbench.mjs";
import { commitAll, PATIENCE_MS, ROOT, until, writeFiles } from "./workspace.mjs";

export { call, gate, submit } from "./scriptedModel.mjs";
export { until };

const SETTINGS = {
  "dwf.model": "scripted/large",
  "workbench.colorTheme": "Dark Modern",
  "workbench.startupEditor": "none",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  "files.autoSave": "off",
  "git.enabled": false,
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "typescript.disableAutomaticTypeAcquisition": true,
  "npm.fetchOnlinePackageInfo": false,
  "json.schemaDownload.enable": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
};
const BROWSER_ARGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** The extensions that run.mjs installed, or else copies of the working tree's, made under `home`. */
export function extensionsIn(home) {
  if (process.env.DWF_TEST_EXTENSIONS) return process.env.DWF_TEST_EXTENSIONS;
  const extensionsDir = path.join(home, "extensions");
  const copy = (from, to) =>
    fs.cpSync(path.join(ROOT, from), path.join(extensionsDir, to), { recursive: true });
  for (const name of ["package.json", "package.nls.json", "package.nls.zh-cn.json", "l10n", "dist", "media"])
    copy(name, `workflows/${name}`);
  copy("test/editor/provider", "provider");
  return extensionsDir;
}

/** The extension alone, as in an editor that leaves out the chat API. Each extension has an API object of its own. */
function withoutChat(home) {
  const [from, extensionsDir] = [extensionsIn(home), path.join(home, "chatless-extensions")];
  const ours = path.join(extensionsDir, "workflows");
  fs.cpSync(
    path.join(
      from,
      fs.readdirSync(from).find((name) => name.includes("workflows")),
    ),
    ours,
    { recursive: true },
  );
  const main = path.join(ours, "dist/extension.js");
  const removal = `for (const name of Object.keys(require("vscode")))
    if (/^(lm|chat|LanguageModel.*|Chat.*)$/.test(name) && !delete require("vscode")[name]) throw new Error(name);`;
  fs.writeFileSync(main, removal + fs.readFileSync(main, "utf8"));
  return extensionsDir;
}

/**
 * Runs in the page. A notification fades after ten seconds, which a busy machine can spend on one click.
 * Here it stays, and lets clicks through to whatever it covers. The editor also shows no more than three in 800 ms,
 * which a quick machine can pass, so here its count starts anew with each.
 */
function keepNotifications() {
  const { setTimeout } = globalThis;
  const isFading = (callback, ms) => ms >= 10_000 && String(callback).includes("removeToast");
  globalThis.setTimeout = (...args) => (isFading(...args) ? 0 : setTimeout(...args));
  Object.defineProperty(Object.prototype, "lastIncrementTime", { get: () => 0, set() {} });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(".notifications-toasts, .notifications-toasts * { pointer-events: none !important; }");
  document.adoptedStyleSheets.push(sheet);
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

class Editor extends Workbench {
  /** What the page printed. */
  console = [];

  write(files) {
    writeFiles(this.workspace, files);
  }

  read(name) {
    return fs.readFileSync(path.join(this.workspace, name), "utf8");
  }

  /** Replaces the user's settings with the rig's own and these. Resolves once the editor has them. */
  configure(settings) {
    const restored = Object.keys(this.settings).map((key) => [key, SETTINGS[key] ?? null]);
    this.settings = settings;
    const name = `settings/${process.hrtime.bigint()}.json`;
    writeFiles(this.home, { [name]: JSON.stringify({ ...Object.fromEntries(restored), ...settings }) });
    return until(() => !fs.existsSync(path.join(this.home, name)));
  }

  /** Also waits for the old extension host to exit, since one that hangs keeps its runs. */
  async reload() {
    const old = this.server.extensionHostPid();
    await super.reload();
    await until(() => !isAlive(old));
  }

  /** Loads a window: `{ folder }`, or `{ ew: true }` for none. */
  async open(query) {
    await this.page.goto(`${this.server.url}?${new URLSearchParams(query)}`);
    await this.ready();
  }

  /** Loads a window on several folders of `home`. */
  async openFolders(names, query) {
    writeFiles(this.home, {
      "all.code-workspace": JSON.stringify({ folders: names.map((path) => ({ path })) }),
    });
    // The web editor can read a workspace file before it listens for its folders, and then shows none.
    // It caches what it read, so the next load has them.
    await until(async () => {
      await this.open({ workspace: path.join(this.home, "all.code-workspace"), ...query });
      await this.row(names.at(-1)).waitFor({ timeout: 5000 });
      return true;
    });
  }

  /** What the extension wrote to its output channel, or another log, in every window so far. */
  logs(file = /Workflow[^/]*\.log$/) {
    const folder = path.join(this.home, "data/logs");
    return fs
      .readdirSync(folder, { recursive: true })
      .filter((name) => file.test(name))
      .map((name) => fs.readFileSync(path.join(folder, name), "utf8"))
      .join("");
  }

  /** Wraps a test's body: it starts tidy, must break no provider rule, and leaves evidence if it fails. */
  scenario = async (t, body) => {
    try {
      await this.tidy();
      // Or one scenario's answers would serve the next.
      fs.rmSync(path.join(this.dwfHome, "answers"), { recursive: true, force: true });
      await body();
      assert.deepEqual(this.model.violations.splice(0), []);
    } catch (error) {
      t.diagnostic(`${await this.screenshot(`failed-${t.name}`)}\n${this.logs().slice(-4000)}`);
      throw error;
    }
  };
}

/**
 * `files` fill a new git repository, which the window opens unless `open` is false. The models are
 * scripted/large (the default), /small, /gated (asks for consent) and /auto; see `editor.model.respond`.
 * With `chat` false there are none, and the extension finds no `vscode.lm` or `vscode.chat`.
 * With `aids` false, notifications and request ids are left as a user has them.
 */
export async function openEditor({
  files = {},
  settings = {},
  askTrust = false,
  open = true,
  chat = true,
  aids = true,
} = {}) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "dwf-editor-")));
  const cleanups = [() => fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 })];
  const close = async () => {
    while (cleanups.length > 0) await cleanups.pop()();
  };
  try {
    const workspace = path.join(home, "my project");
    writeFiles(workspace, files);
    commitAll(workspace);
    const model = new ScriptedModel();
    const provider = await model.listen();
    cleanups.push(provider.close);
    const dwfHome = path.join(home, "dwf");
    const server = await startCodeServer({
      home,
      askTrust,
      extensionsDir: (chat ? extensionsIn : withoutChat)(home),
      extraEnv: {
        DWF_HOME: dwfHome,
        SCRIPTED_MODEL_URL: provider.url,
        ...(!aids && { SCRIPTED_UNAIDED: "1" }),
        SCRIPTED_SETTINGS: path.join(home, "settings"),
      },
    });
    cleanups.push(server.close);
    const browser = await chromium.launch({
      executablePath: locate("chromium", "CHROMIUM"),
      args: BROWSER_ARGS,
    });
    cleanups.push(() => browser.close());
    const context = await browser.newContext({
      viewport: { width: 1400, height: 900 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    context.setDefaultTimeout(PATIENCE_MS);
    for (const script of aids ? [keepNotifications, spreadRandom] : []) await context.addInitScript(script);
    const editor = Object.assign(new Editor(await context.newPage()), {
      home,
      dwfHome,
      workspace,
      model,
      server,
      close,
    });
    editor.page.on("console", (message) => editor.console.push(message.text()));
    editor.page.on("dialog", (beforeUnload) => beforeUnload.accept());
    editor.settings = settings;
    writeFiles(home, {
      "data/User/settings.json": JSON.stringify({ ...SETTINGS, ...settings }),
      "settings/.keep": "",
    });
    if (open) await editor.open({ folder: workspace });
    return editor;
  } catch (error) {
    await close();
    throw error;
  }
}
