import { seededRandom } from "./scriptGenerator";

/** `relay` has the one site that a script may reach by several calls. */
export const RELAY = "ask#1";
const PRELUDE = `const flip = () => Boolean((args.flip as () => unknown)());
const same = (text: string) => text;
const relay = (text: string) => agent().ask(text);`;

interface Scope {
  readable: string[];
  writable: string[];
  inLoop: boolean;
}

/**
 * Makes random scripts in which every branch can go either way and every loop any number of rounds, so whatever
 * the text allows happens in some run. `scriptGenerator.ts` makes wilder ones, of which that is not true.
 */
export function plainScript(seed: number): string {
  const random = seededRandom(seed);
  const pick = <T>(items: T[]) => items[Math.floor(random() * items.length)];
  let names = 0;

  function text(scope: Scope, depth = 1): string {
    const part = () => text(scope, depth - 1);
    if (depth === 0 || random() < 0.55) return pick([...scope.readable.slice(-4), ...scope.writable]);
    return pick([
      () => `(${part()} + ${part()})`,
      () => `(flip() ? ${part()} : ${part()})`,
      () => `same(${part()})`,
      () => `({ a: ${part()}, b: ${part()} }).b`,
      () => `[${part()}, ${part()}][0]`,
      () => `String(${part()}.length)`,
      () => `String(${part()} === ${part()})`,
    ])();
  }

  function block(outer: Scope, depth: number, count = 1 + Math.floor(random() * 2)): string {
    const scope = { ...outer, readable: [...outer.readable], writable: [...outer.writable] };
    const ask = () => `agent().ask(${text(scope)})`;
    const declared = (list: string[]) => list[list.push(`v${names++}`) - 1];
    const constant = (value: string) => `const ${declared(scope.readable)} = ${value};`;
    const inner = (changes = {}) => `{ ${block({ ...scope, ...changes }, depth - 1)} }`;
    const meanwhile = (started: string, early = "") => {
      const promise = `p${names++}`;
      const between = block({ ...scope, inLoop: false }, depth - 1);
      return `const ${promise} = ${started}; ${early && `${early} await ${promise};`} ${between} ${constant(`await ${promise}`)}`;
    };
    const simple = [
      () => constant(`await ${ask()}`),
      () => constant(`await ${ask()}`),
      () => constant(`await relay(${text(scope)})`),
      () => constant(`(await Promise.all([${ask()}, ${ask()}]))[1]`),
      () => ((value) => `let ${declared(scope.writable)} = ${value};`)(text(scope)),
      ...scope.writable
        .slice(-2)
        .flatMap((name) => [
          () => `${name} = await ${ask()};`,
          () => `${name} ${pick(["=", "+="])} ${text(scope)};`,
        ]),
      ...(scope.inLoop ? [() => `if (flip()) ${pick(["break", "continue"])};`] : []),
    ];
    const nested = [
      () => `if (flip()) ${inner()}`,
      () => `if (flip()) ${inner()} else ${inner()}`,
      () => `if (flip()) { phase("Phase ${names++}"); await ${ask()}; }`,
      () => `while (flip()) ${inner({ inLoop: true })}`,
      () => `do ${inner({ inLoop: true })} while (flip());`,
      () => meanwhile(ask()),
      () => meanwhile(ask(), "if (flip())"),
      () =>
        meanwhile(
          `future(async () => ${((own) => `{ ${block(own, 0)} return ${text(own)}; }`)({ ...scope, writable: [], inLoop: false })})`,
        ),
    ];
    return Array.from({ length: count }, () => pick(depth > 0 && random() < 0.5 ? nested : simple)()).join(
      "\n",
    );
  }

  const start = `phase("Start"); const s = await agent().ask(""); let v = await agent().ask(s);`;
  const body = block({ readable: ["s"], writable: ["v"], inLoop: false }, 2, 5);
  return [PRELUDE, start, body, "await agent().ask(v);"].join("\n");
}
