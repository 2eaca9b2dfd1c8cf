import type { Json } from "../base/json";
import type { BlobStore, WorkspaceState, WorldCall } from "../protocol/world";
import type { World } from "../workspace/world";

const NEVER = new AbortController().signal;

/** The workspace as it really is, and the contents that earlier runs stored. Each thing is looked up once. */
export class Disk {
  private readonly hashes = new Map<string, Promise<string | null>>();
  private state: Promise<WorkspaceState> | undefined;
  private readonly cleanHashes = new Map<string, Promise<string | null | undefined>>();
  private readonly contents = new Map<string, Promise<Buffer>>();
  private readonly inside = new Map<string, boolean>();

  constructor(
    readonly world: World,
    private readonly blobs: BlobStore,
  ) {}

  /** Forgets all that an edit can change. */
  refresh(): void {
    this.hashes.clear();
    this.state = undefined;
  }

  hash(path: string): Promise<string | null> {
    return cached(this.hashes, path, () => this.world.hashOf(path).catch(() => "unreadable"));
  }

  snapshot(): Promise<WorkspaceState> {
    return (this.state ??= this.world.snapshot());
  }

  /** Null if git does not track the file, and undefined if it ignores it. */
  async cleanHash(path: string): Promise<string | null | undefined> {
    const { base } = await this.snapshot();
    return cached(this.cleanHashes, `${base} ${path}`, () => this.world.cleanHashOf(path));
  }

  stored(hash: string): Promise<Buffer> {
    return cached(this.contents, hash, async () => Buffer.from(await this.blobs.get(hash)));
  }

  isInside(path: string): boolean {
    return cached(this.inside, path, () => this.world.locate(path).inside);
  }

  /** The answer if each of these files held the stored content with that hash. Undefined if the call fails. */
  async answer(call: WorldCall, versions: { path: string; before: string | null }[] = []) {
    const overlay = new Map<string, Uint8Array | null>();
    for (const { path, before } of versions)
      overlay.set(path, before === null ? null : await this.stored(before));
    return this.world.perform(call, NEVER, overlay).then(
      ({ value }): Json | undefined => value,
      () => undefined,
    );
  }
}

function cached<Value>(cache: Map<string, Value>, key: string, compute: () => Value): Value {
  const value = cache.get(key) ?? compute();
  cache.set(key, value);
  return value;
}
