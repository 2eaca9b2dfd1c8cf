import path from "node:path";

export const HEAP_CAP_MIB = 512;

interface Runtime {
  env: NodeJS.ProcessEnv;
  allowedNodeEnvironmentFlags: ReadonlySet<string>;
}

/** The child's arguments and its whole environment. */
export function childInvocation(
  distDir: string,
  runtime: Runtime,
  withPermissionFlags = true,
): { args: string[]; env: NodeJS.ProcessEnv } {
  const permissionFlag = ["--permission", "--experimental-permission"].find((flag) =>
    runtime.allowedNodeEnvironmentFlags.has(flag),
  );
  const { SystemRoot } = runtime.env;
  return {
    args: [
      `--max-old-space-size=${HEAP_CAP_MIB}`,
      "--disallow-code-generation-from-strings",
      "--no-warnings",
      ...(permissionFlag && withPermissionFlags
        ? [permissionFlag, `--allow-fs-read=${path.join(distDir, "*")}`]
        : []),
      path.join(distDir, "child.js"),
    ],
    // Without ELECTRON_RUN_AS_NODE, the desktop's executable opens an editor. Windows cannot start Node
    // without SystemRoot.
    env: { ELECTRON_RUN_AS_NODE: "1", ...(SystemRoot && { SystemRoot }) },
  };
}
