import type { RunFlags } from "../settings";

/** Keeps the servers of `--mcp-config` connected while `work` goes on. */
export async function withServers<Result>(
  flags: RunFlags,
  work: (flags: RunFlags) => Result,
): Promise<Awaited<Result>> {
  const file = flags.mcpConfig;
  // A project's .mcp.json may list `dwf mcp --mcp-config .mcp.json`, and each copy would then start another.
  if (!file || process.env.DWF_STARTED_FROM === file) return await work(flags);
  const { connectServers, readServers } = await import("./servers");
  const mcpServers = flags.mcpServers ?? readServers(file);
  const servers = await connectServers(mcpServers, { DWF_STARTED_FROM: file });
  try {
    // A detached run's own process connects again. This one needs only the list of tools.
    if (flags.detach) await servers.close();
    return await work({ ...flags, mcpServers, mcpTools: servers });
  } finally {
    await servers.close();
  }
}
