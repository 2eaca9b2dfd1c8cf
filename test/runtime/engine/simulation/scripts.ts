import { pick, type Random } from "./random";

// Each input holds all that the script has seen, so a replay in any other order cannot match its record.
const PRELUDE = `
const seen: string[] = [];
const said: string[] = [];
let digest = 0;
let inputs = 0;
const input = () => \`\${++inputs}:\${digest}\`;
function see(result: string) {
  seen.push(result);
  for (const letter of result) digest = (digest * 31 + letter.charCodeAt(0)) % 1000003;
}
async function step(started: PromiseLike<unknown>) {
  try {
    see(JSON.stringify(await started));
  } catch (error) {
    see(JSON.stringify((error as Error).message));
    throw error;
  }
}
const say = () => { said.push(input()); return said[said.length - 1]; };
const tolerate = (work: Promise<unknown>) => work.catch(() => {});
const awaitedLate: Promise<unknown>[] = [];
const shared = agent("shared");
artifact.table("rows", { columns: [{ field: "x" }] });
`;

/** A script of fan-outs, races, channels, loops and caught failures. It returns all it saw and said. */
export function randomScript(random: Random): string {
  let names = 0;
  const step = () =>
    `step(${pick(random, [
      `agent().ask(input())`,
      `shared.ask(input())`,
      `shared.ask(input())`,
      `files.read(input())`,
      `files.read(input())`,
      `world.run("tool", [input()])`,
      `askUser(input())`,
      `artifact.markdown("note${random(3)}", input())`,
    ])})`;
  const branch = (depth: number) => `future(async () => { ${block(depth - 1)} })`;
  const simple = [
    () => `await tolerate(${step()});`,
    () => `await tolerate(${step()});`,
    () => pick(random, ["log(say());", "report(say());", `report(say(), "rows");`]),
    () => `phase("Phase ${random(3)}");`,
    () => `void tolerate(${step()});`,
  ];
  const compound = [
    (depth: number) => `await Promise.all([${branch(depth)}, ${branch(depth)}]);`,
    (depth: number) => `await Promise.all([1, 2, 3].map(async () => { ${block(depth - 2)} }));`,
    (depth: number) => `await Promise.race([${branch(depth)}, ${branch(depth)}]);`,
    () => `await tolerate(Promise.any([${step()}, ${step()}]));`,
    () => `await Promise.allSettled([${step()}, ${step()}]);`,
    (depth: number) => `try { await ${step()}; ${block(depth - 2)} } catch { ${block(depth - 1)} }`,
    (depth: number) => `if (digest % 2) { ${block(depth - 1)} } else { ${block(depth - 1)} }`,
    (depth: number) => `for (let i = digest % 3; i > 0; i--) { ${block(depth - 1)} }`,
    (depth: number) =>
      `{ const late = ${step()}; awaitedLate.push(late); ${block(depth - 1)} await tolerate(late); }`,
    () => `see(JSON.stringify(await hole<string>("Hole ${++names}", input())));`,
    (depth: number) => {
      const name = `work${++names}`;
      const receiver = () =>
        `future(async () => { for await (const _item of ${name}) { ${block(depth - 2)} } })`;
      const senders = `Promise.all([1, 2].map(async (n) => { await tolerate(${step()}); ${name}.send(n); }))`;
      return `{ const ${name} = channel<number>(); await Promise.all([${senders}.finally(() => ${name}.close()), ${receiver()}, ${receiver()}]); }`;
    },
  ];
  function block(depth: number, length = 1 + random(2)): string {
    const statement = () =>
      depth > 0 && random(3) > 0 ? pick(random, compound)(depth) : pick(random, simple)();
    return Array.from({ length }, statement).join("\n");
  }
  // A branch that lost a race may never reach its late await, and that rejection would error the run.
  const ending = "for (const late of awaitedLate) await tolerate(late);";
  return `${PRELUDE}${block(2, 3)}\n${ending}\nreturn { seen: [...seen], said: [...said] };`;
}
