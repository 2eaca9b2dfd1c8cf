import { expect, onTestFinished } from "vitest";
import { ProviderModels } from "../../extension/models/providers/catalog";
import { rig } from "../agent/rig";
import { never } from "../support/modelServer";
import { KEY, providerServer } from "../support/providers/server.mjs";

/** An agent pool before a strict mock of one provider. The test fails if a request breaks one of its rules. */
export async function providerRig(
  { protocol, model: id, env, addedAs, learnsByRefusal = false },
  model,
  options = {},
) {
  const provider = await providerServer(protocol, model);
  onTestFinished(() => {
    provider.close();
    expect(provider.violations).toHaveLength(learnsByRefusal ? 1 : 0);
  });
  const files = { "a.txt": "alpha", "b.txt": "beta" };
  const added = { name: addedAs, providerId: addedAs, baseUrl: `${provider.url}/v1`, key: KEY };
  const r = await rig(never, {
    files,
    ...(addedAs && { models: new ProviderModels([added]) }),
    ...options,
    env: env(provider.url),
    settings: { model: id, ...options.settings },
  });
  return Object.assign(r, { provider });
}
