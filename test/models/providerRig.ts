import { expect, onTestFinished } from "vitest";
import { rig } from "../agent/rig";
import { never } from "../support/modelServer";
import { providerServer } from "../support/providers/server.mjs";

/** An agent pool before a strict mock of one provider. The test fails if a request breaks one of its rules. */
export async function providerRig(
  { protocol, model: id, env, learnsByRefusal = false },
  model,
  options = {},
) {
  const provider = await providerServer(protocol, model);
  onTestFinished(() => {
    provider.close();
    expect(provider.violations).toHaveLength(learnsByRefusal ? 1 : 0);
  });
  const files = { "a.txt": "alpha", "b.txt": "beta" };
  const r = await rig(never, {
    files,
    ...options,
    env: env(provider.url),
    settings: { model: id, ...options.settings },
  });
  return Object.assign(r, { provider });
}
