// What a host gives to the use cases of this folder.
import type { Compile, FillHoleRequest } from "../protocol/script";
import type { RunSettings } from "../protocol/settings";
import type { OwnedRun, RunListener, Runs, RunsHost } from "../runs/api";
import type { Person } from "./person";

/** One workspace folder. */
export interface Project extends RunsHost {
  runs: Runs;
  person: Person;
  compile: Compile;
  /** Gives the script with the hole filled, yet to be compiled. */
  fillHole(request: FillHoleRequest): Promise<string>;
  /** Whether a model that `models` does not list is sure not to work. */
  listsEveryModel: boolean;
  /** The user's configuration, with the remembered replacements for models. */
  defaultSettings(): Promise<RunSettings>;
  rememberModelMap(modelMap: RunSettings["modelMap"]): Promise<void> | void;
  /** Replaces a file that has unsaved edits through its buffer, and says whether it did. */
  saveIfOpen?(file: string, source: string): Promise<boolean>;
  /** Refuses unless the user trusts this folder to run scripts and change files. */
  requireTrust(): void;
  /** Calls `begin`, and from then on shows the run's progress and puts its questions to the user. */
  follow(begin: (listener: RunListener) => Promise<OwnedRun>): Promise<OwnedRun>;
}

/** Script files as the user sees them, unsaved edits included. */
export interface ScriptFiles {
  read(file: string): string;
  write(file: string, source: string): Promise<void>;
}
