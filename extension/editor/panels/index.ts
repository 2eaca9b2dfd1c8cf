import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { allRuns } from "../../app/folders";
import { canonicalJson } from "../../base/json";
import { scriptName } from "../../app/scripts/drafts";
import type { RunSummary } from "../../protocol/state/summary";
import type { EditorServices, LocatedRun } from "../services";
import { Confirmation, type ConfirmSubject } from "./confirmation";
import { registerDocumentView } from "./documentView";
import { createView, Panel, VIEW_TYPES } from "./Panel";
import { type RunPart, RunView } from "./RunView";
import { fileNameOf, ScriptFollower } from "./ScriptFollower";

export type ConfirmRequest = Omit<ConfirmSubject, "name"> & {
  name?: string;
  /** A model asked for the panel, so the user may be typing elsewhere by now. */
  keepsFocus?: boolean;
};

/** Each method resolves once its panel is open. */
export interface Panels extends vscode.Disposable {
  confirm(request: ConfirmRequest): Promise<void>;
  preview(uri: vscode.Uri): Promise<void>;
  showRun(runId: string, part?: RunPart): Promise<void>;
  closeRun(runId: string): void;
  /** Says whether this script was up for approval. */
  closeConfirmation(uri: vscode.Uri): boolean;
}

/** What each kind of panel is about, as plain data that outlives a reload. */
interface Subjects {
  confirm: Omit<ConfirmSubject, "uri" | "folder" | "onClosed"> & { uri: string; folder: string };
  preview: { uri: string };
  run: { runId: string };
}

interface Place {
  part?: RunPart;
  column?: vscode.ViewColumn;
  keepsFocus?: boolean;
}

function confirmTabTitle({ name, rehearsal, amends }: Subjects["confirm"]): string {
  if (rehearsal) return t("Rehearse: {0}", name);
  return amends ? t("Run again: {0}", name) : t("Approve: {0}", name);
}

/** The time tells runs of one script apart. */
function runTabTitle({ name, rehearsal, startedAt }: RunSummary): string {
  const time = new Date(startedAt).toLocaleTimeString(vscode.env.language, { timeStyle: "short" });
  return `${rehearsal ? t("Rehearsal: {0}", name) : t("Run: {0}", name)} · ${time}`;
}

export function createPanels(services: EditorServices): Panels {
  const confirmations = new Map<string, { panel: Panel; subject: string; isAwaited: boolean }>();
  const previews = new Map<string, Panel>();
  const runViews = new Map<string, RunView>();

  function attach<Page extends keyof Subjects>(
    view: vscode.WebviewPanel,
    page: Page,
    subject: Subjects[Page],
  ) {
    return new Panel(view, services.context.extensionUri, page, subject);
  }

  function track<Value>(open: Map<string, Value>, key: string, panel: Panel, value: Value): Value {
    open.set(key, value);
    panel.own({ dispose: () => open.get(key) === value && open.delete(key) });
    return value;
  }

  const serve = {
    confirm(view: vscode.WebviewPanel, subject: Subjects["confirm"], onClosed?: ConfirmSubject["onClosed"]) {
      const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(subject.folder));
      if (!folder) return void view.dispose();
      const panel = attach(view, "confirm", subject);
      // An older panel for the same file would hold other args, and could be approved by mistake.
      confirmations.get(subject.uri)?.panel.view.dispose();
      const shown = { panel, subject: canonicalJson(subject), isAwaited: onClosed !== undefined };
      track(confirmations, subject.uri, panel, shown);
      const confirming = { ...subject, uri: vscode.Uri.parse(subject.uri), folder, onClosed };
      new Confirmation(services, panel, confirming, async (runId) => {
        // Starting takes a moment, in which the user may have moved on.
        const place = panel.closed
          ? { keepsFocus: true }
          : { column: view.viewColumn, keepsFocus: !view.active };
        await showRun(runId, place);
        if (subject.replaces && subject.replaces !== runId) closeRun(subject.replaces);
      });
    },
    preview(view: vscode.WebviewPanel, subject: Subjects["preview"]) {
      const panel = attach(view, "preview", subject);
      track(previews, subject.uri, panel, panel);
      new ScriptFollower(services, panel, vscode.Uri.parse(subject.uri));
    },
    run(view: vscode.WebviewPanel, subject: Subjects["run"], located?: LocatedRun) {
      const panel = attach(view, "run", subject);
      // After a reload, a tab comes back only when it is first looked at, and by then the run may have another.
      closeRun(subject.runId);
      return track(runViews, subject.runId, panel, new RunView(services, panel, subject.runId, located));
    },
  };

  async function showRun(runId: string, { part, column = vscode.ViewColumn.Active, keepsFocus }: Place) {
    const located = await services.findRun(runId);
    runViews.get(runId)?.panel.view.reveal(undefined, keepsFocus);
    const view =
      runViews.get(runId) ??
      serve.run(createView("run", runTabTitle(located.summary), column, keepsFocus), { runId }, located);
    if (part) view.select(part);
  }

  function closeRun(runId: string): void {
    runViews.get(runId)?.panel.view.dispose();
  }

  /** Only its page can store a tab's subject. After a reload that came before the page, the title is all there is. */
  async function runTitled(title: string): Promise<Subjects["run"] | undefined> {
    const run = (await allRuns(await services.projects())).find(
      ({ summary }) => runTabTitle(summary) === title,
    );
    return run && { runId: run.summary.runId };
  }

  const restore = <Page extends keyof Subjects>(
    page: Page,
    reopen: (view: vscode.WebviewPanel, subject: Subjects[Page]) => unknown,
    recover?: (title: string) => Promise<Subjects[Page] | undefined>,
  ) =>
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPES[page], {
      async deserializeWebviewPanel(view, state: { subject?: Subjects[Page] } | undefined) {
        const subject = state?.subject ?? (await recover?.(view.title));
        if (subject) reopen(view, subject);
        else view.dispose();
      },
    });

  const registrations = vscode.Disposable.from(
    restore("confirm", (view, subject) => serve.confirm(view, subject)),
    restore("preview", (view, subject) => serve.preview(view, subject)),
    restore("run", (view, subject) => serve.run(view, subject), runTitled),
    registerDocumentView(services),
  );

  return {
    confirm({ uri, folder, name = scriptName(uri.path), onClosed, keepsFocus, ...rest }) {
      const subject = { ...rest, uri: uri.toString(), folder: folder.uri.toString(), name };
      const open = confirmations.get(subject.uri);
      // The same request again finds its panel as the user left it.
      if (open?.subject === canonicalJson(subject) && !open.isAwaited && !onClosed)
        open.panel.view.reveal(undefined, keepsFocus);
      else {
        const view = createView("confirm", confirmTabTitle(subject), vscode.ViewColumn.Active, keepsFocus);
        serve.confirm(view, subject, onClosed);
      }
      return Promise.resolve();
    },
    preview(uri) {
      const open = previews.get(uri.toString());
      if (open) open.view.reveal(undefined, true);
      else
        serve.preview(
          createView("preview", t("Graph: {0}", fileNameOf(uri)), vscode.ViewColumn.Beside, true),
          {
            uri: uri.toString(),
          },
        );
      return Promise.resolve();
    },
    showRun: (runId, part) => showRun(runId, { part }),
    closeRun,
    closeConfirmation(uri) {
      const open = confirmations.get(uri.toString());
      open?.panel.view.dispose();
      return open !== undefined;
    },
    // The panels themselves stay open, so that the editor brings them back after a reload.
    dispose: () => void registrations.dispose(),
  };
}
