import type * as vscode from "vscode";
import { ProviderModels } from "../../models/providers/catalog";
import type { Connection } from "../../models/providers/connection";

export interface AddedProvider extends Connection {
  /** The model that it was tested with, which is offered first. */
  testedModel: string;
}

const NAMES = "modelProviders";
const secretName = (name: string) => `modelProvider.${name}`;

/**
 * The providers that the user has added. Each key is stored with its address in the editor's secret storage, so no
 * setting can send it elsewhere. Only their names are kept outside, so that with none the keychain is never opened.
 */
export class AddedProviders implements vscode.Disposable {
  #loaded?: Promise<{ providers: AddedProvider[]; models: ProviderModels }>;
  readonly #watcher: vscode.Disposable;
  /** Kept after a change, since a run may still be using a key that has been replaced. */
  readonly #everLoaded: ProviderModels[] = [];

  constructor(
    private readonly context: Pick<vscode.ExtensionContext, "secrets" | "globalState">,
    private readonly onChange: () => void,
  ) {
    this.#watcher = context.secrets.onDidChange(() => this.#forget());
  }

  get names(): string[] {
    return this.context.globalState.get<string[]>(NAMES, []);
  }

  load() {
    return (this.#loaded ??= this.#read().catch((error: unknown) => {
      this.#loaded = undefined;
      throw error;
    }));
  }

  conceal(text: string): string {
    return this.#everLoaded.reduce((concealed, models) => models.conceal(concealed), text);
  }

  async add(provider: AddedProvider): Promise<void> {
    await this.context.globalState.update(NAMES, [...new Set([provider.name, ...this.names])]);
    await this.context.secrets.store(secretName(provider.name), JSON.stringify(provider));
    this.#forget();
  }

  async remove(name: string): Promise<void> {
    await this.context.secrets.delete(secretName(name));
    await this.context.globalState.update(
      NAMES,
      this.names.filter((each) => each !== name),
    );
    this.#forget();
  }

  dispose(): void {
    this.#watcher.dispose();
  }

  async #read() {
    const stored = await Promise.all(
      this.names.map(async (name) => this.context.secrets.get(secretName(name))),
    );
    const providers = stored.flatMap((json) => (json ? (JSON.parse(json) as AddedProvider) : []));
    const models = new ProviderModels(providers);
    this.#everLoaded.push(models);
    return { providers, models };
  }

  #forget(): void {
    this.#loaded = undefined;
    this.onChange();
  }
}
