// The files that something runs later, with nobody having looked at them.
import fs from "node:fs";
import path from "node:path";
import { git } from "../git/process";
import { findRepository } from "../git/repository";
import { recently } from "../recently";
import { spellings } from "../secrets/secretFiles";
import type { Workspace } from "../workspace";
import { locate, type Location } from "./locate";

const FOLDERS = [
  // Git, and the tools that manage its hooks.
  String.raw`\.git|\.hg|\.husky|\.githooks|\.git-hooks|\.lefthook(-local)?|\.cargo-husky`,
  // Editors, us, and other agents.
  String.raw`\.vscode|\.idea|\.zed|\.devcontainer|\.zcode|\.dwf|\.agents|\.claude|\.codex|\.cursor|\.gemini|\.qwen`,
  String.raw`\.opencode|\.windsurf|\.continue|\.roo|\.clinerules|\.kiro|\.amazonq|\.junie|\.trae|\.pi`,
  String.raw`\.cline|\.kilocode|\.augment|\.copilot|\.factory|\.goose|\.openhands`,
  // CI.
  String.raw`\.(github|gitea|forgejo)/(workflows|actions|hooks|agents)|\.gitlab/ci|\.circleci|\.buildkite|\.woodpecker|\.teamcity`,
  // Installed packages.
  String.raw`node_modules|bower_components|site-packages|dist-packages|__pypackages__|\.venv|\.tox|\.yarn|\.pnpm-store|vendor/(bundle|composer|bin)`,
];
const FILES = [
  String.raw`\.?lefthook(-local)?\.(ya?ml|json|toml)|\.pre-commit-config\.ya?ml|\.huskyrc[^/]*|\.?simple-git-hooks\.\w+|\.overcommit\.yml|\.gitconfig`,
  String.raw`[^/]*\.code-workspace|\.devcontainer\.json|\.mcp\.json|\.claude\.json|opencode\.jsonc?|\.aider\.conf\.yml|\.cursorrules|\.windsurfrules|\.roomodes`,
  String.raw`([^/]*\.gitlab-ci|\.travis|\.drone|\.woodpecker|\.cirrus|\.?appveyor|\.?azure-pipelines|bitbucket-pipelines|cloudbuild|buildspec)\.ya?ml|jenkinsfile`,
  String.raw`\.pnp\.(c?js|loader\.mjs)|\.pnpmfile\.[cm]js|\.yarnrc(\.yml)?|\.cargo/config(\.toml)?`,
];
const BY_NAME = new RegExp(`(^|/)((${FOLDERS.join("|")})(/|$)|(${FILES.join("|")})$)`);

/** A file that shows its folder to hold installed packages, whatever that folder is called. */
const PACKAGE_MARKERS = ["pyvenv.cfg", "conda-meta", "composer/installed.json", "modules.txt"];

export async function isRunLater(workspace: Workspace, file: Location, aliases: string[]): Promise<boolean> {
  const names = [file.path, file.namedPath, ...aliases];
  if (names.flatMap(spellings).some((name) => BY_NAME.test(name)) || isInstalled(workspace, file))
    return true;
  const top = findRepository(path.dirname(file.realPath)) ?? findRepository(workspace.root);
  if (top === undefined) return false;
  const { hooks, settings } = await recently(workspace, `git places ${top}`, () => gitPlaces(workspace, top));
  const isUnder = (folder: string, name: string) => name === folder || name.startsWith(`${folder}/`);
  return names.flatMap(spellings).some(
    (name) =>
      settings.some((place) => isUnder(place, name)) ||
      // With the hooks in the root, only a file that could be one.
      hooks.some((folder) => (folder === "." ? /^[a-z-]+$/.test(name) : isUnder(folder, name))),
  );
}

function isInstalled({ root }: Workspace, file: Location): boolean {
  for (let at = path.dirname(file.realPath); file.inside && at.length > root.length; at = path.dirname(at)) {
    const markers = PACKAGE_MARKERS.slice(0, path.basename(at) === "vendor" ? undefined : 2);
    if (markers.some((marker) => fs.existsSync(path.join(at, marker)))) return true;
  }
  return false;
}

/** Where this repository's configuration says that its hooks and further settings are. */
async function gitPlaces(workspace: Workspace, top: string) {
  const answer = (args: string[]) => git(top, args).catch(() => "");
  const [paths, includes] = await Promise.all([
    answer(["rev-parse", "--git-path", "hooks", "--git-dir", "--git-common-dir"]),
    answer([
      "config",
      "-z",
      "--show-origin",
      "--type=path",
      "--get-regexp",
      String.raw`^include(if\..*)?\.path$`,
    ]),
  ]);
  const [hooks, ...gitFolders] = paths.split("\n").filter(Boolean);
  const included = [...includes.matchAll(/file:([^\0]*)\0[^\n]*\n([^\0]*)\0/g)].map(
    ([, origin = "", file = ""]) => path.resolve(top, path.dirname(origin), file),
  );
  const namesOf = (place: string) => {
    const { path: real, namedPath } = locate(workspace, path.resolve(top, place));
    return [real, namedPath].map((name) => spellings(name)[0]!);
  };
  return { hooks: hooks ? namesOf(hooks) : [], settings: [...gitFolders, ...included].flatMap(namesOf) };
}
