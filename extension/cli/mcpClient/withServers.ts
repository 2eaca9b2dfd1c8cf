import type { RunFlags } from "../settings";

/** Keeps the servers of `--mcp-config` connected while `work` goes on. */
export async function withServers<Result>(
  flags: RunFlags,
  work: (flags: RunFlags) => Result,
): Promise<Awaited<Result>> {
  if (!flags.mcpConfig) return await work(flags);
  const servers = await (await import("./servers")).connectServers(flags.mcpConfig);
  try {
    // A detached run's own process connects again. This one needs only the list of tools.
    if (flags.detach) await servers.close();
    return await work({ ...flags, mcpTools: servers });
  } finally {
    await servers.close();
  }
}
