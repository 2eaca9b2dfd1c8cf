import path from "node:path";
import type { Location } from "../world/locate";
import type { Need } from "./permissions";

const SECRET = new RegExp(
  [
    String.raw`(^|/)\.env(rc|[._-][^/]*)?$`,
    String.raw`\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate)$`,
    String.raw`(^|/)id_(rsa|dsa|ecdsa|ed25519)[\w-]*$`,
    String.raw`(^|/)(\.npmrc|\.pypirc|[._]netrc|\.pgpass|\.htpasswd|\.git-credentials|\.dev\.vars)$`,
    String.raw`(^|/)\.?(credentials|secrets?)\.(json|ya?ml|toml)$`,
    String.raw`(^|/)\.(ssh|aws|gnupg|kube)/`,
    String.raw`(^|/)\.(git/config|docker/config\.json)$`,
  ].join("|"),
);
const TEMPLATE = /\.(example|sample|template|dist|pub)$/;

/** Whatever is written there gets run later, by git, the editor or us. */
const PROTECTED = /(^|\/)\.(git|vscode|zcode|dwf)(\/|$)|\.code-workspace$/;

/** Windows and macOS ignore case, and Windows also a stream name and trailing dots and spaces. */
function normalised(name: string): string {
  return name
    .toLowerCase()
    .replaceAll("\\", "/")
    .replace(/(?<=[^/]):[^/]+|[. ]+(?=\/|$)/g, "");
}

export function isSecret(name: string): boolean {
  return SECRET.test(normalised(name)) && !TEMPLATE.test(normalised(name));
}

/** The permission that touching this file needs, if any. Both the name used and the file behind it count. */
export function needFor(file: Location, verb: "read" | "write"): Need | undefined {
  const names = [file.path, file.namedPath];
  const subject = file.path;
  if (names.some(isSecret)) return { action: "secret", subject, scope: `${verb} the secret file ${subject}` };
  if (verb === "write" && names.some((name) => PROTECTED.test(normalised(name)))) {
    return { action: "protectedWrite", subject, scope: `write the protected file ${subject}` };
  }
  if (file.inside) return undefined;
  const scope = `${verb} the files directly in ${path.dirname(subject)}, outside the workspace`;
  return { action: "outsideWorkspace", subject, scope };
}
