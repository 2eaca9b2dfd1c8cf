import { isSecret } from "./secrets";

const BASE64 = "[A-Za-z0-9+/=]";
/** What lies between a key's lines in a file, a string literal, a comment, a diff or a numbered listing. */
const GAP = String.raw`(?:\\[rn]|[^A-Za-z]){0,40}`;
const ARMOUR_FIELD = String.raw`${GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}`;
const PEM_HEADER = String.raw`BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}`;

/** A header alone is no key: code that parses keys has one too. */
const KEY_STARTS = [
  `${PEM_HEADER}(?:${ARMOUR_FIELD}){0,2}${GAP}[A-Za-z]${BASE64}{31}`,
  String.raw`${PEM_HEADER}\s+${BASE64}{8,31}\r?\n`,
  `Private-Lines: [0-9]${GAP}${BASE64}{32}`,
].join("|");
const FULL_LINE = `${GAP}${BASE64}{20,}`;
const LAST_LINE = `${GAP}${BASE64}{1,19}`;
/** A diff has the old key's last line in the middle, and clipped output may have no end. */
const REST_OF_KEY = `${BASE64}*(?:(?:${LAST_LINE})?${FULL_LINE})*(?:(?:${LAST_LINE}){0,2}${GAP}END [A-Z0-9 ]+)?`;

/** Of a JSON Web Key. */
const PRIVATE_PART = String.raw`"d": ?"[\w-]{43,}"`;
const NEARBY = "[^{}]{0,1000}";

const ONE_PIECE = [
  // A PEM key encoded once more, as in a Kubernetes manifest.
  `LS0tLS1CRUdJTiB(?:QUklW|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)${BASE64}{60,}`,
  `(?:"kty"${NEARBY}${PRIVATE_PART}|${PRIVATE_PART}${NEARBY}"kty")[^{}]*`,
  "AGE-SECRET-KEY-1[A-Z0-9]{58}",
  String.raw`\b(?:gh[pousr]|npm)_[A-Za-z0-9]{36,}|\bgithub_pat_\w{80,}|\bglpat-[\w-]{20,}`,
  String.raw`\bsk-(?:ant|proj|svcacct|admin|or)-[\w-]{60,}|\b[sr]k_live_[A-Za-z0-9]{24,}`,
  String.raw`\bxox[bp]-[0-9]{10,}-[0-9]{10,}-[\w-]{20,}`,
  String.raw`(?:aws_secret_access_key|AWS_SECRET_ACCESS_KEY)["' ]*[=:]["' ]*${BASE64}{40}`,
].join("|");

/** Finds all that `holdsSecret` does. It is in the syntax that JavaScript and ripgrep share. */
export const SECRET_PATTERN = `${KEY_STARTS}|${ONE_PIECE}`;

const SECRET = new RegExp(`(${KEY_STARTS})(?:${REST_OF_KEY})|${ONE_PIECE}`, "g");
const PLACEHOLDER = /x{8}|X{8}|0{12}|EXAMPLE/;
const PATCH = /^(--- ([^\n]+)\n\+\+\+ ([^\n]+)\n)(?:(?!--- [^\n]+\n\+\+\+ )[@ +\\-][^\n]*(?:\n|$))+/gm;
const SECRET_VARIABLE = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD)$/i;
/** Shorter ones, and paths, would be found in ordinary text. */
const SECRET_VALUE = /^(?![/~.]|\w:\\)\S{16,}$/;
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
  const blotted = withoutKeys(text).replace(PATCH, (patch, header: string, from: string, to: string) =>
    [from, to].some((name) => isSecret(name.replace(/\t.*|["\r]/g, ""))) ? `${header}${BLOT}\n` : patch,
  );
  return variableValues.reduce((rest, value) => rest.replaceAll(value, BLOT), blotted);
}

function withoutKeys(text: string): string {
  return text.replace(SECRET, (found, start?: string) => (PLACEHOLDER.test(start ?? found) ? found : BLOT));
}
