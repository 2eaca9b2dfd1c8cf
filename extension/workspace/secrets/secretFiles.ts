const SECRET = new RegExp(
  [
    String.raw`(^|/)\.env(rc|[ ._-][^/]*)?$`,
    String.raw`\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfvars\.json|tfstate)$`,
    String.raw`(^|/)id_(rsa|dsa|ecdsa|ed25519)[\w-]*$`,
    String.raw`(^|/)(\.npmrc|\.pypirc|[._]netrc|\.pgpass|\.htpasswd|\.git-credentials|\.dev\.vars|\.vault-token)$`,
    String.raw`(^|/)(\.?credentials|\.?secrets?|client_secret[^/]*|service[_-]?account[^/]*)\.json$`,
    String.raw`(^|/)\.?(credentials|secrets?)\.(ya?ml|toml)$`,
    String.raw`(^|/)(\.(ssh|aws|gnupg|kube)/|\.secrets(/|$))`,
    String.raw`(^|/)\.(git/(modules/.+/)?config|docker/config\.json)$`,
  ].join("|"),
);
const TEMPLATE = /\.(example|sample|template|dist|pub)$/;
const BACKUP = /(~|\.(bak|backup|old|orig|save))$/;

/**
 * A name in lower case, and as the laxest file system takes it: macOS folds letters such as "ſ" and skips
 * invisible ones, and Windows drops a stream name and trailing dots and spaces.
 */
export function spellings(name: string): string[] {
  const lower = name.toLowerCase().replaceAll("\\", "/");
  if (!/[^\w/.-]|\.(\/|$)/.test(lower)) return [lower];
  return [
    lower,
    lower
      .normalize("NFKC")
      .replace(/\p{Cf}/gu, "")
      .replace(/(?<=[^/]):[^/]+|(?<![. ])[. ]+(?=\/|$)/g, ""),
  ];
}

export function isSecret(name: string): boolean {
  return spellings(name)
    .map((spelling) => spelling.replace(BACKUP, ""))
    .some((spelling) => SECRET.test(spelling) && !TEMPLATE.test(spelling));
}
