// Private keys and access tokens so unmistakable that a file which holds one is itself secret.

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

/** What a model is sent in place of a secret. */
export const BLOT = "[secret left out]";

export const isExample = (found: string) => PLACEHOLDER.test(found);

export function holdsSecret(text: string): boolean {
  return withoutKeys(text) !== text;
}

export function withoutKeys(text: string): string {
  return text.replace(SECRET, (found, start?: string) => (isExample(start ?? found) ? found : BLOT));
}
