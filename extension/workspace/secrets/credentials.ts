// Credentials that have no fixed form, and are known by where they stand.

/** A name such as `DB_PASSWORD` or `apiKey`. The keys that it passes over look random, but are hashes or public. */
const SECRET_NAME =
  /(password|passwd|passphrase|(?<![a-z])(pass|pwd|pw|auth|salt|pin)|secret|token|credentials?|key_?base|(?<!(cache|gpg|public|publishable|site|sort|primary|foreign|partition)[_.-]?)key)(_?\d)?$/i;
/** In code, a plain `key` or `token` is seldom a credential. */
const CREDENTIAL_NAME =
  /(password|passwd|passphrase|(?<![a-z])(pass|pwd)|secret|(api|auth|access|refresh|bot|bearer|session|private|_)[_-]?token|(api|access|secret|private|account|auth|master|signing|encryption|license|subscription)[_-]?key)$/i;
const PASSWORD_NAME = /(password|passwd|passphrase|(?<![a-z])pwd)$/i;
/** A variable or a slot in a template. A password may start with any of these signs, so the whole form counts. */
const REFERENCE =
  /\$[{(]|\{\{|#\{|^\$([A-Z_][A-Z\d_]*(\W.*)?|[A-Za-z_][A-Za-z_.:]*\d?|\d)$|^%([A-Za-z_]\w*%|\(\w+\)s|[a-z])$|^(<.*>|\{[\w.]*\}|\[[\w.-]*\]|\([a-z ]*\))$/;
const SAMPLE =
  /^\*+$|x{4}|\.\.\.|…|example|^your\D*$|your[_-](api|key|token|secret|pass)|[_-]here$|changeme|placeholder|redacted|dummy|^(my|the|some|top)?[_-]?(pass(word|wd)?|pwd?|secret|token|test|user|admin|root|postgres|mysql|guest|foo|bar|baz|qux)$/i;

const URL_PASSWORD = /(?<=[a-z\d]:\\?\/\\?\/[^\s:/?#"'`<>\\]{0,100}:)[^\s/"'`<>\\]{4,200}(?=@[\w[.-])/gi;
/** A password from base64 often has a slash, which a URL should escape and seldom does. */
const URL_PASSWORD_WITH_SLASH =
  /(:\\?\/\\?\/[^\s:/?#"'`<>\\[]{0,100}:)((?:[^\s/@"'`<>\\]|\\?\/){4,200})(?=@(?!sha\d+:)[\w[])/gi;
/** As in `https://TOKEN@host`. */
const URL_USER = /(?<=[a-z\d]:\\?\/\\?\/)[\w-]{20,200}(?=(:|:x-oauth-basic)?@[\w[.-])/gi;
const ASSIGNMENT =
  /(?:pass(?:word|wd|phrase)?|pwd|secret|token|key)\\{0,3}["']?[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,3}\\{0,3}(["'`]?)([^\s"'`\\,;&<>(){}[\]]{8,500})(.?)/gi;
const AUTHORIZATION = /\b(?:Bearer|Basic) ([\w+/=.~-]{20,2000})/gi;

/** Base64 can start with a slash too, but seldom with a word after it. */
export const isPath = (value: string) => /^([~.]{1,2}\/|\/[A-Z._]?[a-z_-]+\d?[/.])/.test(value);
export const isSecretName = (name: string) => SECRET_NAME.test(name);
export const isCredentialName = (name: string) => CREDENTIAL_NAME.test(name);
export const isReference = (value: string) => REFERENCE.test(value);
export const isPlaceholder = (value: string) => isReference(value) || SAMPLE.test(value);

/** Words, paths and version numbers seldom go from digits to letters and back. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || /\s|:\/\//.test(value) || isPath(value)) return false;
  return (
    (value.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) >= 3 ||
    (value.match(/[a-z][A-Z]/g)?.length ?? 0) > value.length / 5
  );
}

interface Found {
  index: number;
  0: string;
}

/** The passwords and tokens in URLs. Where a URL has several `@`, the host follows the last. */
export function urlPasswords(text: string): Found[] {
  const found: Found[] = [];
  for (const { index, 0: head } of text.matchAll(/:\\?\/\\?\/[^\s/]{1,300}@/g)) {
    const from = Math.max(0, index - 1);
    // No further than this URL, or the next one's password would be found in its place.
    const start = text.slice(from, index + 1 + head.length);
    const [user] = start.matchAll(URL_USER);
    const [match] = user && looksRandom(user[0]) ? [user] : start.matchAll(URL_PASSWORD);
    // Digits, and then a path or a query, are a port.
    if (match && !isPlaceholder(match[0]) && !/^\d+[?#]/.test(match[0]))
      found.push({ index: from + match.index, 0: match[0] });
  }
  return found.concat(passwordsWithSlash(text));
}

function passwordsWithSlash(text: string): Found[] {
  const found: Found[] = [];
  for (const { index, 1: head = "", 2: password = "" } of text.matchAll(URL_PASSWORD_WITH_SLASH)) {
    const [first = "", ...rest] = password.split(/\\?\//);
    if (
      rest.length === 0 ||
      isPlaceholder(password) ||
      isReference(first) ||
      /^(port|\d+[?#].*)$/i.test(first)
    )
      continue;
    // A port or a drive, and then a path.
    const mayBePath = /^\d{0,5}$/.test(first);
    const hasPaths = /(https?|wss?|file)$/i.test(text.slice(Math.max(0, index - 5), index));
    if (!mayBePath || (!hasPaths && looksRandom(password)))
      found.push({ index: index + head.length, 0: password });
  }
  return found;
}

/** Where each starts and ends. */
export function credentialSpans(text: string): [number, number][] {
  const spans = urlPasswords(text).map(({ index, 0: found }): [number, number] => [
    index,
    index + found.length,
  ]);
  for (const { index, 0: found, 1: quote, 2: value = "", 3: next = "" } of text.matchAll(ASSIGNMENT)) {
    const name = /[\w-]*$/.exec(text.slice(Math.max(0, index - 40), index))![0] + /^\w+/.exec(found)![0];
    // Tests are full of `password123`.
    const isSample = isPlaceholder(value) || isPlaceholder(value.replace(/\d{1,4}$/, ""));
    if (!CREDENTIAL_NAME.test(name) || isSample || (!quote && /[([]/.test(next))) continue;
    const isCode =
      !quote &&
      /^[$%*]|^[!a-z_][\w$]*(\??\.[\w$]+)+$|^[a-z_]+\d*([A-Z_][a-z]+\d*)*$|^[A-Z]+(_[A-Z]+\d*)+$/.test(value);
    const isPassword = PASSWORD_NAME.test(name) && /\d/.test(value) && /[a-z]/i.test(value) && next !== " ";
    const end = index + found.length - next.length;
    if (!isCode && (looksRandom(value) || isPassword)) spans.push([end - value.length, end]);
  }
  for (const { index, 0: found, 1: value = "" } of text.matchAll(AUTHORIZATION)) {
    if (looksRandom(value) && !isPlaceholder(value))
      spans.push([index + found.length - value.length, index + found.length]);
  }
  return spans;
}
