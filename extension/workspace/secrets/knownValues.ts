// The secrets that this workspace and this process hold, which are then known wherever they turn up.
import fs from "node:fs";
import path from "node:path";
import { unescape } from "node:querystring";
import { stampOf } from "../../base/files";
import { decode } from "../files/encodings";
import { survey } from "../files/survey";
import { findRepository } from "../git/repository";
import { recently } from "../recently";
import type { Workspace } from "../workspace";
import {
  credentialSpans,
  isCredentialName,
  isPath,
  isPlaceholder,
  isReference,
  isSecretName,
  looksRandom,
  urlPasswords,
} from "./credentials";
import { isSecret } from "./secretFiles";

const MAX_FILE_BYTES = 4 * 2 ** 20;
const SETTING =
  /([\w.-]{1,100})["']?[ \t]*[=:][ \t]*(?:"((?:[^"\\\n]|\\.){0,4000})["\n]|['`]((?<=')[^'\n]*|[^`\n]*)['`]|((?:[^\s"'{[]|(?<==)[{[](?!["'\s{]))[^\n]*))/g;
const PUBLIC_BLOCK = /-----BEGIN (CERTIFICATE|[A-Z ]*PUBLIC KEY)-----[^-]*-----END [^\n]*/g;
const FLAG = /^(true|false|null|undefined|none|yes|no|on|off|(en|dis)abled|required|optional|[01]|[|>]-?)?$/i;
const FILE_NAME = /^[\w./\\:-]+\.(json|ya?ml|txt|html|pem|key|crt|p8|p12|pfx|jks)$/;
const PLAIN = /^([A-Z]?[a-z_]+|[A-Z_]+)$/;
const TWO_WORDS = /^[a-z]+[.:-][a-z]+$/;
/** The end of `PASSWORD_PROD` says which password it is. That of `PASSWORD_HASHER` makes it something else. */
const WHICH_ONE =
  /[_.-](prod(uction)?|dev(elopment)?|stag(e|ing)|test|qa|local|live|old|new|prev(ious)?|backup|admin|root|read_?only|r[ow]|v\d|b(ase)?64|hex|value)$/i;
/** Such as `DBPASS`. */
const RUN_TOGETHER = /(?<!by|com)pass$|creds$/i;
/** Capitals, small letters and digits together. With a dot or a slash it is likelier a version or a locale. */
const LIKE_PASSWORD = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[^\s./]{10,}$/;
const PUBLIC_NAME =
  /(sha|hash|commit|version|url|host|path|dir|name|model|region|bucket|arn|image|tag|branch|title|sku|size|[_.-]id|public.*)$/i;
/** Git's settings and Terraform's files are full of random-looking names that the code has too. */
const MOSTLY_IDS = /^config$|\.tf(state|vars)/i;
/** Short values, paths and plain words would be found in ordinary text. */
const SECRET_VARIABLE_VALUE = /^(?![/~.]|\w:\\)(?=.*\d[a-z])\S{16,}$/i;

interface FoundValues {
  /** Distinctive enough to be blotted anywhere. */
  values: string[];
  /** A name and a value such as `postgres`, which is a secret only beside that name. */
  settings: [string, string][];
}

/** Values are never forgotten: one that a file held earlier may still be in a diff. */
export class KnownValues {
  readonly values = new Set<string>();
  readonly settings = new Map<string, [string, string]>();
  private readonly stamps = new Map<string, string>();
  private updating: Promise<void> = Promise.resolve();

  /** For a file that is being read, and that the last survey may have missed. */
  notice(workspace: Workspace, file: string): void {
    const absolute = path.resolve(workspace.root, file);
    if (!this.stamps.has(absolute) && isSecret(file)) this.stamps.set(absolute, "");
  }

  async update(workspace: Workspace): Promise<void> {
    await recently(workspace, "secret files", async () => {
      this.add({ values: valuesInEnvironment(), settings: [] });
      for (const file of [...(await survey(workspace)).secretFiles, ...filesAbove(workspace.root)])
        this.notice(workspace, file);
    });
    return (this.updating = this.updating.then(() => this.readChanged()));
  }

  private async readChanged(): Promise<void> {
    for (const [file, known] of this.stamps) {
      try {
        const real = fs.realpathSync.native(file);
        const stamp = stampOf(real);
        if (stamp === known) continue;
        this.stamps.set(file, stamp);
        const stats = fs.statSync(real);
        const text =
          stats.isFile() && stats.size <= MAX_FILE_BYTES && (await decode(fs.readFileSync(real)))?.text;
        if (text) this.add(valuesIn(path.basename(file), text));
      } catch {
        // What we cannot read, no subagent can.
      }
    }
  }

  private add({ values, settings }: FoundValues): void {
    for (const value of values) for (const form of formsOf(value)) this.values.add(form);
    for (const setting of settings) this.settings.set(setting.join("="), setting);
  }
}

function valuesInEnvironment(): string[] {
  return Object.entries(process.env).flatMap(([name, value = ""]) =>
    isSecretName(name) && SECRET_VARIABLE_VALUE.test(value)
      ? [value]
      : distinctive(urlPasswords(value).map((found) => found[0])),
  );
}

/** Those beside a workspace that is a subfolder of its repository. */
function filesAbove(root: string): string[] {
  const top = findRepository(root) ?? root;
  const files = [];
  for (let folder = root; folder !== top;) {
    folder = path.dirname(folder);
    try {
      for (const name of fs.readdirSync(folder)) files.push(path.relative(root, path.join(folder, name)));
    } catch {
      // It may not be ours to list.
    }
  }
  return files;
}

/** As it is, and as JSON, a URL or base64 would have it. */
function formsOf(value: string): string[] {
  const escaped = JSON.stringify(value).slice(1, -1);
  const bytes = Buffer.from(value);
  // The characters at either end of base64 depend on what the value stands next to.
  const inBase64 = [0, 1, 2].map((skipped) =>
    bytes.toString("base64", skipped, bytes.length - ((bytes.length - skipped) % 3)),
  );
  const inUrl = encodeURIComponent(value.toWellFormed());
  return [
    value,
    escaped,
    JSON.stringify(escaped).slice(1, -1),
    inUrl,
    ...inBase64.filter((form) => form.length >= 12),
  ];
}

function valuesIn(fileName: string, text: string): FoundValues {
  // These may be part of a longer value, such as a connection string, and a program prints them decoded.
  const credentials = credentialSpans(text).map((span) => text.slice(...span));
  const found: FoundValues = {
    values: distinctive(credentials.flatMap((value) => [value, unescape(value)])),
    settings: [],
  };
  const consider = (
    name: string,
    value: string,
    isNamedSecret = isSecretName(name.replace(WHICH_ONE, "")) || RUN_TOGETHER.test(name),
  ) => {
    const reach = reachOf(fileName, name, value, isNamedSecret);
    if (reach === "anywhere") found.values.push(value);
    else if (reach === "besideName" && name) found.settings.push([name, value]);
    if (!MOSTLY_IDS.test(fileName)) found.values.push(...tokensInUrl(value));
  };

  const body = text.replaceAll("\r\n", "\n").replace(PUBLIC_BLOCK, "");
  for (const [, name = "", doubled, single, bare] of body.matchAll(SETTING)) {
    const value = doubled ?? single ?? bare!.replace(/\s+#.*|[\s,;]+$/g, "");
    consider(name, value);
    if (doubled?.includes("\\"))
      for (const part of doubled.split("\\n")) consider(name, part.replace(/\\(.)/g, "$1"));
  }
  // A line of a key, an item of a list, or a file that holds one value alone.
  for (const [, line = ""] of body.matchAll(/^[ \t]*(?:- )?["']?([^\s=:#"']+=*)["']?,?[ \t]*$/gm))
    consider("", line, line === body.trim());
  const inOwnFormat = /netrc/i.test(fileName)
    ? /\bpassword\s+(\S+)/g
    : /pgpass|htpasswd/i.test(fileName) && /:([^:\n]+)$/gm;
  if (inOwnFormat) for (const [, value = ""] of body.matchAll(inOwnFormat)) consider("password", value);
  return found;
}

/** A webhook's address has its secret in the path or the query. */
function tokensInUrl(value: string): string[] {
  const afterHost = /^\w+:\/\/[^/?]*(.*)/.exec(value)?.[1] ?? "";
  return (afterHost.match(/[\w-]{20,}/g) ?? []).filter(looksRandom);
}

/** Where a setting's value is to be blotted, if at all. */
function reachOf(fileName: string, name: string, value: string, isNamedSecret: boolean) {
  if (FLAG.test(value) || FILE_NAME.test(value) || isPath(value) || isReference(value)) return undefined;
  if (isNamedSecret) {
    // `STORAGE_KEY=user_preferences` is a word that the code uses too.
    const isWord =
      (PLAIN.test(value) || TWO_WORDS.test(value)) && /key$/i.test(name) && !isCredentialName(name);
    return looksRandom(value) || (isDistinctive(value) && !isWord) ? "anywhere" : "besideName";
  }
  if (PUBLIC_NAME.test(name) || MOSTLY_IDS.test(fileName)) return undefined;
  const isListedSecret =
    /^\.?secrets?\./i.test(fileName) && /^[^./]*\d[^./]*$/.test(value) && isDistinctive(value);
  return looksRandom(value) || LIKE_PASSWORD.test(value) || isListedSecret ? "anywhere" : undefined;
}

const distinctive = (values: string[]) => values.filter(isDistinctive);

/** Unlikely to be in ordinary text by chance, as a word or a small number would be. */
function isDistinctive(value: string): boolean {
  if (isPlaceholder(value) && !/\d.*\d/.test(value.replace(/\d{0,4}$/, ""))) return false;
  return value.length >= (PLAIN.test(value) ? 12 : /^\d+$/.test(value) ? 8 : 7);
}
