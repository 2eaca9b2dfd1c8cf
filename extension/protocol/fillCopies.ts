/** The folder, among the drafts, of the copies of scripts in which a person writes a hole's code. */
export const FILL_COPIES = "fills";

/** Takes a path or a URI. Such a copy is not a script to run. */
export function isFillCopy(file: string): boolean {
  return /[\\/]workflow-drafts[\\/]fills[\\/]/.test(file);
}
