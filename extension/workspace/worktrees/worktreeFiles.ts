// What a subagent's tools see in a worktree. Reading, editing and searching need no folder: the few files
// that a call touches are put in a temporary one, where the ordinary code and its guards do the work.
import fs from "node:fs";
import path from "node:path";
import { sha256 } from "../../base/hash";
import type { Json } from "../../base/json";
import type { FileState } from "../../protocol/checkpoints";
import type { FileChange, WorldCall } from "../../protocol/world";
import { driverError } from "../failures";
import type { ChangeRecorder } from "../files/edits";
import type { Location } from "../files/locate";
import type { Match } from "../search/ripgrep";
import { createWorld, type World } from "../world";
import type { BaseTree } from "./baseTree";
import { foldersAbove, kindOfStats, place, statsOf, withTemporaryFolder } from "./disk";
import { ignoredAmong, isCopied } from "./ignoreRules";
import type { Worktree } from "./worktree";

type Work<Result> = (world: World, ...files: Location[]) => Promise<Result>;
type Item = string | Match;

const pathOf = (item: Item) => (typeof item === "string" ? item : item.path);

export class WorktreeFiles {
  /** For each file as some work was given it: its name in the worktree's record, and whether it is ignored. */
  private readonly given = new WeakMap<Location, { name: string; isIgnored: boolean }>();

  constructor(
    private readonly tree: Worktree,
    private readonly nodeId: string,
  ) {}

  read<Result>(files: Location[], work: Work<Result>): Promise<Result> {
    return this.access(files, work, false);
  }

  /** The recorder that the work gets marks each change as the worktree's. */
  write<Result, Recorder extends Omit<ChangeRecorder, "vet">>(
    files: Location[],
    recorder: Recorder,
    work: (world: World, marking: Recorder, ...files: Location[]) => Promise<Result>,
  ): Promise<Result> {
    const marked: Work<Result> = (world, ...own) => {
      if (!this.given.has(own[0]!)) return work(world, recorder, ...own);
      // A moved file keeps the mode of the first.
      const isExecutable = kindOfStats(statsOf(own[0]!.realPath)) === "executable";
      const mark = ({ path, before, after }: FileChange): FileChange => {
        const { name, isIgnored } = this.given.get(own.find((file) => file.path === path)!)!;
        const worktree = this.tree.state.name;
        return {
          path: name,
          before,
          after,
          worktree,
          executable: isExecutable || undefined,
          ignored: isIgnored || undefined,
        };
      };
      const onChange = (change: FileChange) => recorder.onChange(mark(change));
      const onWithdrawn = (change: FileChange) => recorder.onWithdrawn?.(mark(change));
      return work(world, { ...recorder, onChange, onWithdrawn }, ...own);
    };
    return this.access(files, marked, true);
  }

  /** Searches the workspace, and then the worktree's own version of each file in which the two differ. */
  async search(call: WorldCall, signal: AbortSignal): ReturnType<World["perform"]> {
    const { tree, nodeId } = this;
    const { origin, state } = tree;
    const { toTop } = origin.prefix;
    const base = await tree.inTurn(() => tree.base(nodeId));
    const onDisk = createWorld({ root: origin.world.root, ripgrepPath: origin.ripgrepPath });
    const inWorkspace = (await onDisk.perform(call, signal)).value as Item[];
    // After the search, so that it covers whatever changed meanwhile.
    const { files: since } = await origin.world.checkpoints.compare(base.id, (await origin.now()).id);
    const differing = new Set(
      [...since, ...state.changes].map((each) => each.path).filter((file) => !file.startsWith("../")),
    );
    const own =
      differing.size === 0
        ? []
        : await withTemporaryFolder(async (top) => {
            await this.putIn(top, base, [...differing].map(toTop));
            return (
              await this.worldAt(top).perform(
                { ...call, args: call.args.map((arg) => this.relative(arg)) },
                signal,
              )
            ).value as Item[];
          });
    const value = inWorkspace
      .filter((item) => !differing.has(pathOf(item)))
      .concat(own)
      .sort((a, b) => (pathOf(a) === pathOf(b) ? 0 : pathOf(a) < pathOf(b) ? -1 : 1));
    return { value, saw: [{ kind: "query", call, hash: sha256(JSON.stringify(value)) }] };
  }

  private relative(arg: Json): Json {
    const root = `${this.tree.origin.world.root.replaceAll(path.sep, "/")}/`;
    return typeof arg === "string" && arg.startsWith(root) ? arg.slice(root.length) : arg;
  }

  private async access<Result>(files: Location[], work: Work<Result>, writes: boolean): Promise<Result> {
    const { tree, nodeId } = this;
    const { origin } = tree;
    const names = files.map(
      (file) => path.relative(origin.source.top, file.realPath).replaceAll(path.sep, "/") || ".",
    );
    const isOutside = (name: string) => name === ".." || name.startsWith("../") || path.isAbsolute(name);
    // It is in no copy of the workspace, and its permission has been asked for.
    if (names.every(isOutside)) return work(origin.world, ...files);
    if (names.some(isOutside)) throw driverError("A file cannot be moved into or out of a worktree.");

    return tree.inTurn(async () => {
      const base = await tree.base(nodeId);
      const ignored = await this.ignoredOf(base, names);
      const inside = (top: string, world: World) =>
        work(
          world,
          ...files.map((file, at) => this.moved(file, top, world, names[at]!, ignored.includes(names[at]!))),
        );
      const held = await tree.heldFolder(nodeId);
      if (writes) held?.beginUse();
      const journalled = names.filter((name) => !ignored.includes(name));
      if (held) return held.rehousing.withWorkspacePaths(journalled, () => inside(held.top, held.world));
      if (ignored.length === 0)
        return withTemporaryFolder(async (top) => {
          await this.putIn(
            top,
            base,
            names.flatMap((name) => [...foldersAbove(name), name]),
          );
          return inside(top, this.worldAt(top));
        });
      const [store, top] = [base.store, origin.source.top];
      if (!writes && !names[0]!.split("/").includes(".git") && (await isCopied(store, top, names[0]!)))
        return work(origin.world, ...files);
      const folder = await tree.openFolder(nodeId);
      return folder.rehousing
        .withWorkspacePaths(journalled, () => inside(folder.top, folder.world))
        .finally(() => tree.takeStock(nodeId));
    });
  }

  /** The same file under another top. Its permissions were given for the path that it has in the workspace. */
  private moved(file: Location, top: string, world: World, name: string, isIgnored: boolean): Location {
    const realPath = path.join(top, name);
    const found = world.locate(realPath);
    if (found.realPath !== realPath)
      throw driverError(`In this worktree ${file.namedPath} is a link to ${found.path}. Use that path.`);
    const moved = { ...file, realPath };
    this.given.set(moved, { name: this.tree.origin.prefix.fromTop(name), isIgnored });
    return moved;
  }

  /** Those that only a folder can hold: ignored files, git's own, and ones too large for a checkpoint. */
  private async ignoredOf(base: BaseTree, names: string[]): Promise<string[]> {
    const { origin, state } = this.tree;
    const changed = new Set(state.changes.map((change) => origin.prefix.toTop(change.path)));
    const unknown = names.filter(
      (name) => !changed.has(name) && !base.versionOf(name) && !base.hasFolder(name),
    );
    return [
      ...(await ignoredAmong(base.store, origin.source.top, unknown)),
      ...names.filter(
        (name) => name.split("/").includes(".git") || base.unstored.some(([file]) => file === name),
      ),
    ];
  }

  private async putIn(top: string, base: BaseTree, names: string[]): Promise<void> {
    const { origin, state, journal } = this.tree;
    const changed = new Map(state.changes.map((change) => [origin.prefix.toTop(change.path), change.after]));
    const fromBase = new Map<string, Uint8Array>();
    const remember = (content: Buffer) => (fromBase.set(sha256(content), content), sha256(content));
    const unchanged = names.filter((name) => !changed.has(name));
    const states = await base.statesOf(unchanged, remember);
    const wanted: [string, FileState][] = names
      .filter((name) => changed.has(name))
      .map((name) => [name, changed.get(name)!]);
    for (const [name, file] of wanted.concat(unchanged.map((name, at) => [name, states[at]!]))) {
      if (file)
        place(
          path.join(top, name),
          file.kind,
          fromBase.get(file.hash) ?? (await journal.contents.get(file.hash)),
        );
    }
    const isFolder = (name: string) =>
      base.hasFolder(name) || [...changed].some(([file, after]) => after && file.startsWith(`${name}/`));
    for (const name of unchanged)
      if (!base.versionOf(name) && isFolder(name)) fs.mkdirSync(path.join(top, name), { recursive: true });
  }

  private worldAt(top: string): World {
    const { prefix, ripgrepPath } = this.tree.origin;
    fs.mkdirSync(path.join(top, prefix.folder), { recursive: true });
    return createWorld({ root: path.join(top, prefix.folder), ripgrepPath });
  }
}
