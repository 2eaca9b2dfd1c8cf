import fs from "node:fs";
import path from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice|third.?party)/i;

/** The licences of the packages that these source files came from. */
export function thirdPartyNotices(sources) {
  const folders = new Set(sources.flatMap((file) => PACKAGE_FOLDER.exec(file.replaceAll("\\", "/")) ?? []));
  const notices = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
    const files = fs.readdirSync(folder).filter((file) => LICENCE_FILE.test(file));
    const texts = files.map((file) => fs.readFileSync(path.join(folder, file), "utf8").trim());
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  const preface = "Dynamic Workflows includes the following software, each under its own licence.";
  return [preface, ...new Set(notices.sort())].join(`\n\n${"-".repeat(80)}\n\n`) + "\n";
}
