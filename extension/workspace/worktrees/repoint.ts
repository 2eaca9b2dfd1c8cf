// Whatever names the workspace by its absolute path would make a worktree's tests run the wrong code.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { place } from "./disk";

/** Editable installs, launchers, activation scripts and the like, which tools write with absolute paths. */
const HOLDS_PATHS =
  /(^|\/)((\.?bin|Scripts)\/[^/]+|[^/]+\.(pth|egg-link)|(__editable__|_editable_impl_)[^/]*\.py|_[^/]*_editable\w*\.py|direct_url\.json|pyvenv\.cfg|\.modules\.yaml|\.pnpm-workspace-state[^/]*|package_config\.json|CMakeCache\.txt|CTestTestfile\.cmake|cmake_install\.cmake|compile_commands\.json|build\.ninja|Makefile2?|[^/]+\.make|project\.assets\.json)$/;

const escaped = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
const SPELLINGS: ((folder: string) => string)[] = [
  (folder) => folder,
  (folder) => folder.replaceAll("\\", "/"),
  (folder) => folder.replaceAll("\\", "\\\\"),
  (folder) => pathToFileURL(folder).pathname,
];

export type Repoint = (text: string) => string;

export const mayHoldPaths = (file: string) => HOLDS_PATHS.test(file);
export const spellingsOf = (folders: string[]) => [
  ...new Set(SPELLINGS.flatMap((spell) => folders.map(spell))),
];

/**
 * Replaces the paths of the `from` folders, and of any folder of the `pool`, with `to`. The pool comes first,
 * since it may be inside the workspace.
 */
export function repointer(
  from: string[],
  to: string,
  pool: string,
  isPath: (before: string, found: string, after: string) => boolean = () => true,
): Repoint {
  const patterns = SPELLINGS.map((spell) => {
    const inPool = spell(path.join(pool, "NUMBER", "files", path.basename(to)));
    const folders = [escaped(inPool).replace(/NUMBER(?=\W+files)/, "\\d+"), ...from.map(spell).map(escaped)];
    return `(${folders.join("|")})`;
  });
  const inName = String.raw`\p{L}\p{N}_.~\-`;
  const paths = new RegExp(
    `(?:(?<![${inName}])|(?<=(?:^|\\s)-[A-Z]))(?:${patterns.join("|")})(?![${inName}])`,
    "gu",
  );
  return (text) =>
    text.replace(paths, (found, ...rest: unknown[]) => {
      const at = rest[SPELLINGS.length] as number;
      const [before, after] = [
        text.slice(Math.max(0, at - 16), at),
        text.slice(at + found.length, at + found.length + 256),
      ];
      return isPath(before, found, after) ? SPELLINGS[rest.findIndex(Boolean)]!(to) : found;
    });
}

/** An interpreter outside the workspace, such as Poetry's or conda's, cannot be copied. It is told at start-up. */
const SITE_CUSTOMIZE = `import os, sys

def repoint():
    old, new = os.environ.get("DWF_WORKSPACE"), os.environ.get("DWF_WORKTREE")
    within = lambda path, folder: (path + os.sep).startswith(folder + os.sep)
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [path for path in sys.path if os.path.abspath(path) != here]
    if not old or not new:
        return

    def moved(path):
        real = os.path.realpath(path) if path else path
        return new + real[len(old):] if within(real, old) and not within(real, new) else path

    sys.path[:] = [moved(path) for path in sys.path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            for package, path in getattr(module, "MAPPING", {}).items():
                module.MAPPING[package] = moved(path)
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = [moved(path) for path in paths]

repoint()
ours = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError:
    sys.modules[__name__] = ours
`;

/** Variables through which git would reach another repository, as when a hook has started us. */
const GIT_PLACES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX)$/;

/** Our `sitecustomize` must come first in any PYTHONPATH, or an editable install would load the workspace's code. */
export function pythonPathIn(slot: string, rest: string | undefined): string {
  return [path.join(slot, "python"), rest].filter(Boolean).join(path.delimiter);
}

/** What to lay over this process's environment for a command in the worktree at `top`. `slot` holds that folder. */
export function environmentFor(
  { workspace, top, slot }: { workspace: string; top: string; slot: string },
  repoint: Repoint,
): Record<string, string | undefined> {
  const env: Record<string, string | undefined> = {};
  for (const [name, value = ""] of Object.entries(process.env)) {
    if (GIT_PLACES.test(name)) env[name] = undefined;
    else if (repoint(value) !== value) env[name] = repoint(value);
  }
  const python = path.join(slot, "python");
  place(path.join(python, "sitecustomize.py"), "file", Buffer.from(SITE_CUSTOMIZE));
  return {
    ...env,
    PYTHONPATH: pythonPathIn(slot, env.PYTHONPATH ?? process.env.PYTHONPATH),
    DWF_WORKSPACE: workspace,
    DWF_WORKTREE: top,
    // The store may itself be inside a repository.
    GIT_CEILING_DIRECTORIES: path.dirname(top),
  };
}
