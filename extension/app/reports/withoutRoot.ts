import path from "node:path";

/** Makes the absolute paths under `root` in a text relative. The middle of another path is left as it is. */
export function withoutRoot(text: string, root: string): string {
  // A container's `/app` says nothing about a machine, and in quoted code it is as likely a route.
  if (path.dirname(root) === path.parse(root).root) return text;
  const literal = root.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const paths = new RegExp(String.raw`(?<![\w.~@)}\]-])${literal}(?:([/\\])|(?![\w-]|\.\w))`, "g");
  return text.replace(paths, (_, slash?: string) => (slash ? "" : "."));
}
