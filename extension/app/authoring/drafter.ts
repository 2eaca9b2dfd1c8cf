import path from "node:path";
import { t } from "@vscode/l10n";
import type { ScriptFiles } from "../project";
import { resolveArgs } from "../../protocol/args";
import { messageOf } from "../../base/errors";
import type { JsonObject } from "../../base/json";
import type { ScriptCheck } from "../../protocol/script";
import { plural } from "../../wording/words";
import { findSaved, savedNames } from "../saved/library";
import { replaceOnce } from "../../workspace/files/replaceText";
import type { AuthorTool } from "./authorLoop";
import { authorTool, type AuthorContext } from "./authorTools";
import { refuseNewBlots } from "../scripts/blots";
import { createCopy, createDraft, isDraft } from "../scripts/drafts";
import { diagnosticsText } from "../scripts/scriptFacts";

/** A file of the user's, and the hash of its text when it was copied. */
export interface Original {
  path: string;
  hash: string;
}

export interface Draft {
  /** The run's label. */
  name: string;
  path: string;
  args?: JsonObject;
  copyOf?: Original;
}

/** One turn's work on a chat's workflow. */
export class Drafter {
  /** Of the draft as this turn last left it. Absent if the turn has not touched it. */
  check?: ScriptCheck;
  /** The draft can be put to the user with no further request. */
  ready = false;
  /** The turn began another workflow, where it might have revised the one that it was given. */
  startedAfresh = false;
  /** Its last try at an edit changed nothing, whatever the model went on to say. */
  hasFailedEdit = false;
  #warned = false;

  constructor(
    private readonly context: Pick<AuthorContext, "compile" | "onProgress">,
    private readonly workspace: string,
    private readonly files: ScriptFiles,
    public draft?: Draft,
  ) {}

  readonly tools: AuthorTool[] = [
    authorTool<{ name: string; script: string }>({
      name: "write_draft",
      description:
        "Writes a whole workflow and checks it. Under the current draft's name it replaces that draft; under another it starts a new workflow.",
      properties: {
        name: {
          type: "string",
          minLength: 1,
          maxLength: 80,
          description: "A few words, in the user's language.",
        },
        script: { type: "string", minLength: 1 },
      },
      required: ["name", "script"],
      run: ({ name, script }) => {
        this.hasFailedEdit = true;
        refuseNewBlots(script);
        // A first try that failed is replaced too, whatever the second is called.
        const isRetry = this.startedAfresh && this.check?.ok === false;
        if (this.draft && (isRetry || this.draft.name === name))
          return this.#revise({ ...this.draft, name }, script);
        this.startedAfresh = true;
        return this.#adopt({ name, path: createDraft(this.workspace, name, script) }, script);
      },
    }),
    authorTool<{ edits: { oldText: string; newText: string }[] }>({
      name: "edit_draft",
      description:
        "Changes the current draft and checks it. Each oldText must occur exactly once. All edits apply, or none.",
      properties: {
        edits: {
          type: "array",
          minItems: 1,
          items: {
            type: "object",
            properties: { oldText: { type: "string" }, newText: { type: "string" } },
            required: ["oldText", "newText"],
          },
        },
      },
      required: ["edits"],
      run: ({ edits }) => {
        this.ready = false;
        this.hasFailedEdit = true;
        if (!this.draft) throw new Error("There is no draft yet. Call write_draft.");
        const edited = edits.reduce((source, { oldText, newText }, index) => {
          try {
            refuseNewBlots(newText, oldText);
            return replaceOnce(source, oldText, newText);
          } catch (cause) {
            throw new Error(`Nothing was changed. Edit ${index + 1}: ${messageOf(cause)}`, { cause });
          }
        }, this.files.read(this.draft.path));
        return this.#revise(this.draft, edited);
      },
    }),
  ];

  readonly useSaved = authorTool<{ name: string; argsJson?: string }>({
    name: "use_saved",
    description: "Offers the user a saved workflow that already does the job.",
    properties: {
      name: { type: "string" },
      argsJson: { type: "string", description: "Its args, as a JSON object." },
    },
    required: ["name"],
    run: async ({ name, argsJson }) => {
      const saved = findSaved(this.workspace, name);
      if (!saved) throw new Error(`No workflow is saved as ${name}. ${savedNames(this.workspace)}`);
      const source = this.files.read(saved.path);
      const { check } = await this.context.compile({ source });
      if (!check.ok) return `It is broken:\n${diagnosticsText(name, source, check.diagnostics)}`;
      const { args, problems } = resolveArgs(check.header, {
        ...(JSON.parse(argsJson || "{}") as JsonObject),
      });
      if (problems.length > 0) return problems.map(({ message }) => message).join("\n");
      [this.draft, this.check] = [{ name, path: saved.path, args }, check];
      this.ready = this.startedAfresh = true;
      this.hasFailedEdit = false;
      return "It is ready for the user.";
    },
  });

  /** A saved workflow, or any other file of the user's, is revised in a copy. */
  async #revise(draft: Draft, source: string): Promise<string> {
    if (!isDraft(this.workspace, draft.path)) {
      return this.#adopt({ ...draft, path: createCopy(this.workspace, draft.name, source) }, source);
    }
    await this.files.write(draft.path, source);
    return this.#adopt(draft, source);
  }

  async #adopt(draft: Draft, source: string): Promise<string> {
    this.draft = draft;
    this.hasFailedEdit = false;
    const { ok, diagnostics } = (this.check = (await this.context.compile({ source })).check);
    this.ready = ok && (diagnostics.length === 0 || this.#warned);
    if (this.ready) return "It has no errors.";
    const listed = diagnosticsText(path.basename(draft.path), source, diagnostics);
    const errors = diagnostics.filter(({ severity }) => severity === "error").length;
    this.context.onProgress(
      t("Mending {0} in the draft", ok ? plural(diagnostics.length, "warning") : plural(errors, "error")),
    );
    this.#warned ||= ok;
    return `${listed}\n${ok ? "Mend these with edit_draft, or reply in a sentence if they are intended." : "Mend these with edit_draft."}`;
  }
}
