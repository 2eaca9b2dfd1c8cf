import { test } from "vitest";
import { checkWarnings } from "./marked";

test("9101: a phase with no work", () =>
  checkWarnings(`
    const work = () => git.log();
    phase("through a helper"); await work();
    phase("only arithmetic"); // 9101
    log(String(1 + 1));
    if (args.x) { phase("ends with its block"); } // 9101
    phase("through a helper");`));

test("9102: a phase in a concurrent callback", () =>
  checkWarnings(`
    async function check() {
      phase("check"); // 9102
      await git.log();
    }
    await Promise.all([1, 2].map(check));
    for (const _ of [1, 2]) { phase("in turn"); await git.log(); }
    await future(async () => { phase("aside"); await git.log(); });`));

test("9103: one subagent behind a fan-out", () =>
  checkWarnings(`
    const paths = await files.glob("*");
    const shared = agent("shared");
    await Promise.all(paths.map((path) => shared.ask(path))); // 9103
    const asks = [];
    for (const path of paths) asks.push(shared.ask(path)); // 9103
    await Promise.all(asks);
    for (const path of paths) await shared.ask(path);
    await Promise.all(paths.map((path) => agent(path).ask(path)));
    const pool = [1, 2].map((n) => agent("worker " + n));
    await Promise.all(paths.map((path, at) => pool[at % 2].ask(path)));
    let tail: Promise<unknown> = Promise.resolve();
    await Promise.all(paths.map((path) => (tail = tail.then(() => shared.ask(path)))));`));

test("9104: a literal name that may repeat", () =>
  checkWarnings(`
    async function retry<T>(task: () => Node<T>) { try { return await task(); } catch { return await task(); } }
    await retry(() => agent("retried").ask("")); // 9104
    while (args.x) await agent("looped").ask(""); // 9104
    const twice = () => agent("twice").ask(""); // 9104
    await twice(); await twice();
    const either = () => agent("either").ask("");
    if (args.x) await either(); else await either();
    const hire = (name: string) => agent(name);
    hire("one"); hire("two");
    hire("one"); // 9104
    let count = 0;
    const numbered = (name: string) => { name += ++count; return agent(name); };
    numbered("n"); numbered("n");
    while (args.x) if (args.y) { await agent("last").ask(""); break; }
    let lazy: Agent | undefined;
    while (args.x) if (!lazy) lazy = agent("lazy");
    for (const stage of [() => agent("first"), () => agent("second")]) stage();
    let kept: Agent | undefined;
    while (args.x) await (kept ??= agent("kept")).ask("");
    while (args.x) { await agent("once").ask(""); break; }`));

test("9105: an ask never awaited", () =>
  checkWarnings(`
    agent().ask("dropped"); // 9105
    [1, 2].forEach(async () => { await agent().ask("in forEach"); }); // 9105
    const later = { job: agent().ask("later") };
    await later.job;
    await Promise.race([agent().ask("a"), agent().ask("b").then((text) => text.trim())]);
    await new Promise((resolve) => agent().ask("resolves").then(resolve));
    const out = channel<string>();
    future(async () => { out.send(await agent().ask("feeds a channel")); out.close(); });
    for await (const text of out) log(text);
    return agent().ask("returned");`));

test("9112: subagents that may edit the workspace at once", () => {
  checkWarnings(`
    const paths = await files.glob("*");
    await Promise.all(paths.map((path) => agent(path).ask("Edit"))); // 9112
    const first = agent("first", "Edits."); // 9112
    const second = agent("second", { readOnly: false }); // 9112
    await Promise.all([first.ask("Edit"), second.ask("Edit")]);
    const READER = { system: "Reads.", readOnly: true };
    await Promise.all(paths.map((path) => agent("r" + path, READER).ask("Read")));
    await Promise.all(paths.map((path) => agent("w" + path, { worktree: worktree(path) }).ask("Edit")));
    await Promise.all([agent("alone").ask("Edit"), agent("reader", READER).ask("Read")]);
    for (const path of paths) await agent("s" + path).ask("Edit");
  `);
});
