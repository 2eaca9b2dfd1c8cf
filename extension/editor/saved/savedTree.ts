import { isDeepStrictEqual } from "node:util";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { argsSignature } from "../../app/scripts/scriptFacts";
import { allSaved } from "../../app/folders";
import { savedFolders, type SavedWorkflow } from "../../app/saved/library";
import { oneLine } from "../../wording/text";
import type { EditorServices } from "../services";
import { icon, ICONS } from "../tree/row";
import { joined } from "../ui/words";

export function placeOf({ scope, path, hidden }: SavedWorkflow): string | undefined {
  if (scope === "global") return hidden ? t("global, hidden by the project's") : t("global");
  const isMultiRoot = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  return isMultiRoot ? vscode.workspace.getWorkspaceFolder(vscode.Uri.file(path))?.name : undefined;
}

/** The Saved section of the sidebar. It reads and watches nothing until it is first shown. */
export class SavedTree implements vscode.TreeDataProvider<SavedWorkflow> {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly #owned: vscode.Disposable[] = [this.#changed];
  /** Absent until the section is first shown. */
  #listed?: Promise<SavedWorkflow[]>;

  constructor(private readonly services: EditorServices) {
    this.#owned.push(vscode.window.registerTreeDataProvider("dwf.saved", this));
  }

  /** Redraws only for a real change, because a click during a redraw is lost. */
  readonly refresh = async () => {
    if (!this.#listed) return;
    const [before, after] = await Promise.allSettled([
      this.#listed,
      (this.#listed = this.services.projects().then(allSaved)),
    ]);
    if (!isDeepStrictEqual(before, after)) this.#changed.fire();
  };

  getChildren(): Promise<SavedWorkflow[]> {
    if (!this.#listed) this.#watch();
    return (this.#listed ??= this.services.projects().then(allSaved));
  }

  getTreeItem(workflow: SavedWorkflow): vscode.TreeItem {
    const { name, path, header, problem } = workflow;
    const description = joined(placeOf(workflow), oneLine(problem ?? header?.description ?? ""));
    const args = argsSignature(header);
    const details = [problem, header?.description, header?.whenToUse, args && t("Args: {0}", args), path];
    return {
      id: path,
      label: name,
      description,
      tooltip: details.filter(Boolean).join("\n"),
      iconPath: problem ? ICONS.failed : icon(workflow.scope === "global" ? "globe" : "repo"),
      contextValue: problem ? "broken" : "runnable",
      command: { command: "vscode.open", title: t("Open"), arguments: [vscode.Uri.file(path)] },
      accessibilityInformation: {
        label: problem ? t("{0}, broken, {1}", name, description) : `${name}, ${description}`,
      },
    };
  }

  dispose(): void {
    vscode.Disposable.from(...this.#owned).dispose();
  }

  #watch(): void {
    const global = savedFolders("", "global").map(
      (folder) => new vscode.RelativePattern(vscode.Uri.file(folder), "*"),
    );
    const inProject = "**/{.zcode,.claude}/{workflows,agents}/**";
    // A folder that comes or goes whole is reported without its files.
    for (const pattern of [inProject, "**/{.zcode,.claude}", "**/{.zcode,.claude}/workflows", ...global]) {
      const watcher = vscode.workspace.createFileSystemWatcher(pattern);
      const events = [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete];
      this.#owned.push(watcher, ...events.map((event) => event(this.refresh)));
    }
    this.#owned.push(
      // A row names its folder only when there are several.
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.refresh().then(() => this.#changed.fire())),
      // A watcher can miss the global folder being made.
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.refresh()),
    );
  }
}
