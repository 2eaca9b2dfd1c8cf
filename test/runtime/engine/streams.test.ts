import { expect, test } from "vitest";
import { rig } from "./rig";

const valueOf = async (script: string) => {
  const state = await (await rig({ "a.txt": "a" })).finish(script);
  return state.error ?? state.value;
};

test("each item reaches one receiver, longest waiter first", async () => {
  const script = `
    const work = channel<number>();
    const got: string[] = [];
    const receivers = ["x", "y"].map(async (name) => { for await (const n of work) got.push(name + n); });
    for (const n of [1, 2, 3]) { await files.read("a.txt"); work.send(n); }
    work.close();
    await Promise.all(receivers);
    return got;`;
  expect(await valueOf(script)).toEqual(["x1", "y2", "x3"]);
});

test("a closed channel drains, leaving a loop does not close it, and a late send throws", async () => {
  const script = `
    const work = channel<number>("work");
    const got: unknown[] = [];
    work.send(1); work.send(2);
    for await (const n of work) { got.push(n); break; }
    work.send(3); work.close(); work.close();
    for await (const n of work) got.push(n);
    try { work.send(4); } catch (error) { got.push((error as Error).name, (error as { code: string }).code); }
    return got;`;
  expect(await valueOf(script)).toEqual([1, 2, 3, "ChannelClosed", "ChannelClosed"]);
});

test("a deadlock names its channels and counts their waiters", async () => {
  const script = `
    const [jobs, done] = [channel<number>("jobs"), channel<number>("done")];
    const drain = async (from: Channel<number>) => { for await (const n of from) log(String(n)); };
    await Promise.all([drain(jobs), drain(jobs), drain(done), files.read("a.txt")]);`;
  expect(await valueOf(script)).toMatchObject({
    code: "ChannelDeadlock",
    message: expect.stringMatching(/"jobs" \(2 waiting\).*"done" \(1 waiting\)/),
  });
});

test("a producer's failure is reported, not the deadlock that it causes", async () => {
  const script = `
    const jobs = channel<string>("jobs");
    void future(async () => { jobs.send(await files.read("absent.txt")); jobs.close(); });
    for await (const job of jobs) log(job);`;
  expect(await valueOf(script)).toMatchObject({ message: expect.stringContaining("absent.txt") });
});

test.each(["", `await files.read("a.txt");`])(
  "a promise that nothing settles stalls the script: %s",
  async (first) => {
    expect(await valueOf(`${first} await new Promise(() => {});`)).toMatchObject({ code: "ScriptStalled" });
  },
);

test("future calls its body at once, and turns a throw into a rejection", async () => {
  const script = `
    const order: string[] = [];
    const failing = future((): Promise<void> => { order.push("body"); throw new Error("thrown"); });
    order.push("after");
    await failing.catch((error: Error) => order.push(error.message));
    return order;`;
  expect(await valueOf(script)).toEqual(["body", "after", "thrown"]);
});
