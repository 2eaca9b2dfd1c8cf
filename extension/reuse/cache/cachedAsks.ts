import type { ProjectInstructions } from "../../agent/conversation/projectInstructions";
import { sharedPrompt } from "../../agent/conversation/prompts";
import { Toolbox } from "../../agent/tools/toolbox";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import type { Persona } from "../../protocol/events";
import type { ExternalTools } from "../../protocol/model";
import { chooseModel } from "../../protocol/modelIds";
import type { Reason } from "../../protocol/reuse";
import type { RunSettings } from "../../protocol/settings";
import { fingerprint } from "../keys";
import type { Today } from "../today";
import { headOf, onlyLooked, pack, type PackedHead } from "../transcripts";
import type { CacheEntry, CacheFolder } from "./cacheFolder";

/** Raise it when entries change their form, so that versions that share a folder miss each other's. */
const ENTRY_FORMAT = 1;

export interface CacheSetup {
  cache: CacheFolder;
  settings: RunSettings;
  externalTools?: ExternalTools;
  projectInstructions(): Promise<ProjectInstructions>;
}

export type Lookup = { hit: PackedHead & CacheEntry } | { hit?: undefined; reason?: Reason };

/** The cache as one session uses it. It holds asks that succeeded and only looked. */
export class CachedAsks {
  private readonly scopes = new Map<string, Promise<string>>();

  constructor(readonly setup: CacheSetup) {}

  /** The newest entry whose every observation gives the same now, or else why the newest does not. */
  async find(askKey: string, persona: Persona, today: Today): Promise<Lookup> {
    let reason: Reason | undefined;
    for (const entry of this.setup.cache.entries(await this.keyOf(askKey, persona))) {
      const head = headOf(entry.bytes);
      let change: Reason | undefined;
      for (const seen of head.saw) change ??= await today.change(seen);
      if (!change) return { hit: { ...head, ...entry } };
      reason ??= change;
    }
    return { reason };
  }

  /** Resolves to the entry's file, if one was written. */
  async add(askKey: string, persona: Persona, head: Omit<PackedHead, "saw">, entries: TranscriptEntry[]) {
    if (onlyLooked(entries))
      return this.setup.cache.add(await this.keyOf(askKey, persona), pack(head, entries));
    return undefined;
  }

  /** Adds to an ask's key the model, and all else that the model is given. */
  private async keyOf(askKey: string, persona: Persona): Promise<string> {
    const kind = JSON.stringify([persona.model, persona.readOnly, persona.onlyTools, persona.withoutTools]);
    const scope = this.scopes.get(kind) ?? this.scopeOf(persona);
    this.scopes.set(kind, scope);
    return fingerprint([await scope, askKey]);
  }

  private async scopeOf(persona: Persona): Promise<string> {
    const { settings, externalTools } = this.setup;
    const { specs } = new Toolbox({ settings: () => settings, externalTools }, persona);
    const prompt = sharedPrompt(await this.setup.projectInstructions(), settings.allowedCommands);
    return fingerprint([ENTRY_FORMAT, chooseModel(persona.model, settings), prompt, specs]);
  }
}
