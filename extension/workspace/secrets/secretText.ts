import { isSecret } from "./secretFiles";

const BASE64 = "[A-Za-z0-9+/=]";
/** What lies between a key's lines in a file, a string literal, a comment, a diff or a numbered listing. */
const GAP = String.raw`(?:\\[rn]|[^A-Za-z]){0,40}`;
const ARMOUR_FIELD = String.raw`${GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}(?=[\n\\])`;
const PEM_HEADER = String.raw`BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}`;

/** A header alone is no key: code that parses keys has one too. */
const KEY_STARTS = [
  `${PEM_HEADER}(?:${ARMOUR_FIELD}){0,2}${GAP}[A-Za-z]${BASE64}{31}`,
  String.raw`${PEM_HEADER}\s+${BASE64}{8,31}\r?\n`,
  `Private-Lines: [0-9]${GAP}${BASE64}{32}`,
].join("|");
// Repeats are bounded, or a plain `*`: on megabytes, `{20,}` overflows the stack.
const FULL_LINE = `${GAP}${BASE64}{20}${BASE64}*`;
const LAST_LINE = `${GAP}${BASE64}{1,19}`;
/** A diff has the old key's last line in the middle, and clipped output may have no end. */
const REST_OF_KEY = `${BASE64}*(?:(?:${LAST_LINE})?${FULL_LINE}){0,1000}(?:(?:${LAST_LINE}){0,2}${GAP}END [A-Z0-9 ]+)?`;

/** Of a JSON Web Key. */
const PRIVATE_PART = String.raw`"d": ?"[\w-]{43,3000}"`;
const NEARBY = "[^{}]{0,1000}";

const ONE_PIECE = [
  // A PEM key encoded once more, as in a Kubernetes manifest.
  `LS0tLS1CRUdJTiB(?:QUklW|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)${BASE64}{60}${BASE64}*`,
  `(?:"kty"${NEARBY}${PRIVATE_PART}|${PRIVATE_PART}${NEARBY}"kty")[^{}]*`,
  "AGE-SECRET-KEY-1[A-Z0-9]{58}",
  String.raw`\b(?:gh[pousr]|npm)_[A-Za-z0-9]{36,255}|\bgithub_pat_\w{80,255}|\bglpat-[\w-]{20,255}`,
  String.raw`\bsk-(?:ant|proj|svcacct|admin|or)-[\w-]{60,255}|\b[sr]k_live_[A-Za-z0-9]{24,255}`,
  String.raw`\bxox[bp]-[0-9]{10,20}-[0-9]{10,20}-[\w-]{20,255}`,
  String.raw`(?:aws_secret_access_key|AWS_SECRET_ACCESS_KEY)["' ]*[=:]["' ]*${BASE64}{40}`,
].join("|");

const SECRET = new RegExp(`(${KEY_STARTS})(?:${REST_OF_KEY})|${ONE_PIECE}`, "g");
const PLACEHOLDER = /x{8}|X{8}|0{12}|EXAMPLE/;

const HUNK_HEADER = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
/** By a line's first character: how many of a hunk's two sides count it. */
const SIDES: Partial<Record<string, number>> = { " ": 2, "": 2, "+": 1, "-": 1, "\\": 0 };

/** The keys that it passes over look random, but are hashes or public. */
const SECRET_VARIABLE = /((?<!CACHE_|GPG_|PUBLIC_)KEY|TOKEN|SECRET|PASSWORD|PASSWD)$/i;
/** Short values, paths and plain words would be found in ordinary text. */
const SECRET_VALUE = /^(?![/~.]|\w:\\)(?=.*\d[a-z])\S{16,}$/i;
const BLOT = "[secret left out]";

let variableValues: string[] | undefined;

/** Whether it holds a private key, or an access token of a form that nothing else has. */
export function holdsSecret(text: string): boolean {
  return withoutKeys(text) !== text;
}

/** Blots out keys, tokens, the patches of secret files, and the values of variables such as `NPM_TOKEN`. */
export function withoutSecrets(text: string): string {
  variableValues ??= Object.entries(process.env).flatMap(([name, value = ""]) =>
    SECRET_VARIABLE.test(name) && SECRET_VALUE.test(value) ? [value] : [],
  );
  const blotted = withoutKeys(withoutSecretHunks(text));
  return variableValues.reduce((rest, value) => rest.replaceAll(value, BLOT), blotted);
}

function withoutKeys(text: string): string {
  return text.replace(SECRET, (found, start?: string) => (PLACEHOLDER.test(start ?? found) ? found : BLOT));
}

/** Goes by each hunk's stated length, since the text after a diff may well start with "-" or a space. */
function withoutSecretHunks(text: string): string {
  const kept: string[] = [];
  let inSecretPatch = false;
  let left = 0;
  for (const line of text.split("\n")) {
    const sides = SIDES[line.charAt(0)];
    if (inSecretPatch && line.startsWith("@@")) {
      // A merge's hunk has more sides, and is taken to its last line that looks like a diff's.
      const [, before = 1, after = 1] = HUNK_HEADER.exec(line) ?? [line, Infinity];
      left = Number(before) + Number(after);
      kept.push(BLOT);
    } else if (inSecretPatch && sides !== undefined && sides <= left) left -= sides;
    else {
      inSecretPatch = isSecretPatchHeader(kept.at(-1) ?? "", line);
      left = 0;
      kept.push(line);
    }
  }
  return kept.join("\n");
}

function isSecretPatchHeader(from: string, to: string): boolean {
  if (!from.startsWith("--- ") || !to.startsWith("+++ ")) return false;
  return [from, to].some((line) => isSecret(line.slice("--- ".length).replace(/\t.*|["\r]/g, "")));
}
