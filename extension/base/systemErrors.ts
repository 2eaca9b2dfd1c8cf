export function systemCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function isMissing(error: unknown): boolean {
  return systemCode(error) === "ENOENT" || systemCode(error) === "ENOTDIR";
}

/** Windows refuses a rename while a virus scanner, an indexer or a reader has the file open. */
export function isHeldOpen(error: unknown): boolean {
  return process.platform === "win32" && /^(EPERM|EBUSY|EACCES)$/.test(systemCode(error) ?? "");
}

export function isDiskFull(error: unknown): boolean {
  return /^(ENOSPC|EDQUOT|EFBIG)$/.test(systemCode(error) ?? "");
}
