// Tells a script in Claude Code's dialect from one of ours, by its text alone.

const BLANK_OR_COMMENT = /\s+|\/\/.*|\/\*[^]*?\*\/|^#!.*|(["'])use strict\1;?/y;
const META = /export\s+const\s+meta\s*=/y;

/** Where the script's `export const meta` starts, if that is its first statement. */
export function metaOffset(source: string): number | undefined {
  let at = 0;
  for (BLANK_OR_COMMENT.lastIndex = 0; BLANK_OR_COMMENT.test(source);) at = BLANK_OR_COMMENT.lastIndex;
  META.lastIndex = at;
  return META.test(source) ? at : undefined;
}

export const isClaudeWorkflow = (source: string) => metaOffset(source) !== undefined;

/** For a file that nobody has called a workflow. Pages and stories of web frameworks export a `meta` too. */
export function looksLikeClaudeWorkflow(source: string): boolean {
  const signs = [/\bname["']?\s*:/, /\bdescription["']?\s*:/, /\b(agent|workflow)\s*\(/];
  return isClaudeWorkflow(source) && signs.every((sign) => sign.test(source));
}

export const scriptSuffix = (source: string) => (isClaudeWorkflow(source) ? ".js" : ".dwf.ts");

/** The first `name` in a script's `meta`, for those who have no compiler at hand. */
export function metaName(source: string): string | undefined {
  const at = metaOffset(source);
  return at === undefined ? undefined : /\bname["']?\s*:\s*(["'`])(.*?)\1/.exec(source.slice(at))?.[2];
}
