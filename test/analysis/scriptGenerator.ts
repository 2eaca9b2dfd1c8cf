/**
 * Makes well-typed random scripts. In a template, `$T` stands for an expression of a type below, `$$` for
 * statements, `&T` for a variable in scope, and `%T` for a new variable that the rest of the template sees.
 * Text between ‹ and › is a function body that cannot await; between « and », one that can.
 *
 * S string · V assignable string · B boolean · L list · R record · D dictionary · M map · E set · O Box
 * F function · G async function · H assignable function · P promise · Q promises · A agent · T agents
 */
const PRELUDE = `
type Pair = { a: string; b: string };
type Fn = (text: string) => string;
class Box { #held = ""; constructor(public first: string) {} put(v: string) { this.#held += v; return this; } get held() { return this.#held; } set both(v: string) { this.first = v; } }
class Crate extends Box { static last = ""; constructor(v: string) { super(v); Crate.last = v; } override put(v: string) { return super.put(v + "."); } }
class Fault extends Error { constructor(message: string, readonly detail: string) { super(message); } }
const same = <X,>(x: X) => x;
const apply = <X, Y>(f: (x: X) => Y, x: X) => f(x);
const compose = (f: Fn, g: Fn): Fn => (x) => g(f(x));
const glue = (...parts: string[]) => parts.join();
const tag = (_: TemplateStringsArray, ...parts: string[]) => parts.join();
function down(n: number, x: string, y: string): string { return n > 0 ? down(n - 1, y, x) : x; }
function* twice(x: string, y: string) { yield x; yield* [y]; }
async function retry<X>(f: () => PromiseLike<X>): Promise<X> { try { return await f(); } catch { return await f(); } }
const put = (who: Agent, text: string) => who.ask(text);
const waiting: (() => void)[] = [];
let active = 0;
function pump() { if (active < 2 && waiting.length > 0) { active++; waiting.shift()!(); } }
const limited = <X,>(f: () => PromiseLike<X>) => new Promise<X>((done, fail) => { waiting.push(() => void Promise.resolve(f()).then(done, fail).finally(() => { active--; pump(); })); pump(); });
let tail: Promise<unknown> = Promise.resolve();
function locked<X>(f: () => PromiseLike<X>) { const turn = tail.then(f); tail = turn.catch(() => {}); return turn; }
`;

const split = (text: string) => text.trim().split(/\s*\n\s*|\s+¦\s+/);

const LEAVES: Record<string, string[]> = {
  S: ["&S", "&S", "&S", "&V", "&R.a", "&L.join()", '"c"'],
  B: ["flip()"],
  L: ["&L", "[$S]"],
  R: ["&R", '({ a: $S, b: "" })'],
  D: ["&D", "({ k: $S } as Record<string, string>)"],
  M: ["&M", 'new Map([["k", $S]])'],
  E: ["&E", "new Set([$S])"],
  O: ["&O", "new Box($S)"],
  F: ["&F", "&H", "same<string>"],
  G: ["&G", "(async (x: string) => agent().ask(x))"],
  P: ["&P", "$A.ask($S)"],
  Q: ["&Q", "[$P]"],
  A: ["&A", "agent()"],
  T: ["&T", "[$A, $A]"],
};

const COMPOUNDS: Record<string, string[]> = {
  S: split(`
    (await $P) ¦ (await $P) ¦ (await $P) ¦ (await $P) ¦ (await $A.ask($S)) ¦ ($S + $S) ¦ \`\${$S}-\${$L}\` ¦ ($B ? $S : $S)
    (same($S) || $S) ¦ same($S).slice(0).trim() ¦ "x".replace("x", $S) ¦ "x".replace(/x/, ‹() => $S›) ¦ "".concat($S)
    $R.a ¦ $R.b ¦ $R[flip() ? "a" : "b"] ¦ JSON.stringify($R) ¦ JSON.stringify($D) ¦ String($L) ¦ $L.join() ¦ ($L[0] ?? "")
    ($L[1] ?? "") ¦ ($L.at(-1) ?? "") ¦ ($L.pop() ?? "") ¦ ($L.shift() ?? "") ¦ ($L.find(‹(%S) => $B›) ?? "")
    $L.reduce(‹(%S, %S) => $S›, same<string>($S)) ¦ ($D.k ?? "") ¦ ($D[$S] ?? "") ¦ ($M.get("k") ?? "") ¦ ($M.get($S) ?? "")
    $F($S) ¦ apply<string, string>($F, $S) ¦ $F.call(undefined, $S) ¦ $F.apply(undefined, [$S]) ¦ glue($S, ...$L) ¦ tag\`\${$S}\`
    down(1, $S, $S) ¦ $O.first ¦ $O.held ¦ Crate.last ¦ (&V = $S) ¦ (&V += $S) ¦ (&R.a ||= $S) ¦ ‹(({ a: %S, b: %S }: Pair) => $S)›($R)
    ‹(([%S = "", ...%L]: string[]) => $S)›($L) ¦ ‹((x: string = $S) => x)›() ¦ (await Promise.all([$P, $P]))[1] ¦ (await Promise.race([$P, $P]))
    (await Promise.any([$P, ...$Q])) ¦ (await files.read($S)) ¦ (await world.run("x", $L)).stdout ¦ (await $A.ask<Pair>($S + "{")).b
    (JSON.parse(JSON.stringify($R)) as Pair).a ¦ (Reflect.get($R, "b") as string) ¦ new Error($S).message ¦ ({ get x(): string { return ‹$S›; } }).x
    \`\${{ toString: ‹(): string => $S› }}\` ¦ ({ v: $S, m(): string { return this.v; } }).m() ¦ (twice($S, $S).next().value ?? "")
    ($L as any).join() ¦ (/.*/s.exec($S)?.[0] ?? "") ¦ (await askUser($S)) ¦ (await $T.find(‹() => $B›)?.ask($S) ?? "")`),
  B: split(`flip() ¦ (same($S).length % 2 > 0) ¦ $L.some(‹(%S) => $B›) ¦ $E.has($S) ¦ !$B ¦ ($B && $B)`),
  L: split(`
    [$S, $S] ¦ [...$L, $S] ¦ $L.map(‹(%S) => $S›) ¦ $L.map($F) ¦ $L.map(String) ¦ $L.filter(‹(%S) => $B›) ¦ $L.flatMap(‹(%S) => $L›)
    $L.concat($L, $S) ¦ [$L, $L].flat() ¦ [[$L]].flat(2) ¦ $L.slice(1) ¦ $L.reverse() ¦ $L.sort() ¦ $L.splice(0, 1, $S) ¦ same($S).split(",")
    Object.values($R) ¦ Object.keys($D) ¦ Object.entries($D).map(‹([%S, %S]) => $S›) ¦ [...$M.keys()] ¦ [...$M.values()] ¦ [...$M].flat()
    [...$E] ¦ [...$E.keys()] ¦ Array.from($E) ¦ Array.from($M, ‹([%S, %S]) => $S›) ¦ Array.from({ length: 2 }, ‹(): string => $S›) ¦ [...twice($S, $S)]
    new Array<string>(2).fill($S) ¦ [...$L.entries()].map(([, x]) => x) ¦ (await Promise.all($Q)) ¦ (await Promise.all($Q))
    (await Promise.allSettled($Q)).map((r) => (r.status === "fulfilled" ? r.value : String(r.reason))) ¦ [...{ *[Symbol.iterator]() { yield ‹$S›; } }]`),
  R: split(`
    ({ a: $S, b: $S }) ¦ ({ ...$R, b: $S }) ¦ ({ ...$R, ...$R }) ¦ Object.assign($R, { a: same<string>($S) }) ¦ same($R) ¦ ($B ? $R : $R)
    (await $A.ask<Pair>($S + "{")) ¦ [$R, $R][1] ¦ ({ inner: $R }).inner ¦ (await Promise.resolve($R)) ¦ [$R].map((r) => r).slice()[0]
    new Map([["r", $R]]).get("r")! ¦ [...new Set([$R])][0] ¦ Object.values({ r: $R })[0] ¦ (Reflect.get({ r: $R }, "r") as Pair)`),
  D: split(
    `({ [$S]: $S } as Record<string, string>) ¦ Object.fromEntries($M) ¦ ({ ...$D, ...$R } as Record<string, string>)`,
  ),
  M: split(
    `new Map<string, string>([[$S, $S]]) ¦ new Map($M) ¦ new Map(Object.entries($D)) ¦ $M.set($S, $S)`,
  ),
  E: split(`new Set($L) ¦ $E.add($S)`),
  O: split(`new Box($S) ¦ new Crate($S) ¦ $O.put($S)`),
  F: split(`
    ‹((%S: string): string => $S)› ¦ ‹(function (%S: string): string { $$ return $S; })› ¦ compose($F, $F) ¦ ($B ? $F : $F) ¦ [$F, $F][1]
    (glue.bind(undefined, $S) as Fn) ¦ ‹((%S: string) => (%S: string): string => $S)›($S) ¦ ({ f: $F }).f`),
  G: split(
    `«(async (%S: string): Promise<string> => $S)» ¦ «(async (%S: string): Promise<string> => { $$ return $P; })» ¦ ($B ? $G : $G)`,
  ),
  P: split(`
    $A.ask($S) ¦ $A.ask($S) ¦ $A.ask($S) ¦ put($A, $S) ¦ $G($S) ¦ retry<string>(‹() => $P›) ¦ locked<string>(‹() => $P›) ¦ limited<string>(‹() => $P›) ¦ limited<string>(‹() => $P›) ¦ $P.then(‹(%S): string => $S›)
    $P.then($G) ¦ future<string>(«async () => { $$ return $S; }») ¦ Promise.resolve<string>($S) ¦ Promise.resolve($P).catch((e) => String(e))
    Promise.resolve($P).finally(‹() => { $$ }›) ¦ new Promise<string>(‹(done, fail) => { $P.then(done, fail); }›) ¦ «(async (): Promise<string> => $S)»()
    Promise.reject($S).catch((e: string) => e) ¦ $P.then(undefined, ‹(%S: string) => $P›)`),
  Q: split(
    `[$P, $P] ¦ $L.map(‹(%S) => $P›) ¦ $L.map($G) ¦ $L.map(«async (%S): Promise<string> => { $$ return $S; }») ¦ $T.map(‹(%A) => $P›) ¦ [$G, $G].map(‹(g) => g($S)›)`,
  ),
  A: split(`agent() ¦ ($B ? $A : $A) ¦ $T[0] ¦ ({ who: $A }).who ¦ same($A)`),
  T: split(`[$A, $A] ¦ [1, 2].map(‹() => $A›) ¦ [...$T].reverse()`),
};

const TYPES = {
  S: "string",
  V: "string",
  L: "string[]",
  R: "Pair",
  D: "Record<string, string>",
  M: "Map<string, string>",
  E: "Set<string>",
  O: "Box",
  F: "Fn",
  H: "Fn",
  G: "(text: string) => Promise<string>",
  P: "PromiseLike<string>",
  Q: "PromiseLike<string>[]",
  A: "Agent",
  T: "Agent[]",
};

const STATEMENTS = split(`
  await $A.ask($S); ¦ await $A.ask($S); ¦ await $P; ¦ &V = $S; ¦ &L.push($S); ¦ &L.unshift(...$L); ¦ &L[0] = $S; ¦ &R.a = $S; ¦ $R.b += $S;
  &D[$S] = $S; ¦ &M.set($S, $S); ¦ &M.set("k", $S); ¦ &E.add($S); ¦ &O.put($S); ¦ &O.both = $S; ¦ &H = $F; ¦ &Q.push($P); ¦ &T.unshift($A);
  [&V, &R.b] = [$S, $S]; ¦ ({ a: &V } = $R); ¦ Object.assign(&R, $R); ¦ Reflect.set(&R, "a", $S); ¦ ‹((%R: Pair) => { $$ })›($R); ¦ ‹((%L: string[]) => { $$ })›($L);
  if ($B) { $$ } ¦ if ($B) { $$ } else { $$ } ¦ for (let i = 0; i < 2; i++) { $$ } ¦ { const l = [...$L]; for (const %S of l) { $$ if ($B) continue; $$ } }
  { const m = new Map($M); for (const [%S, %S] of m) { $$ } } ¦ { const d = $D; for (const %S in d) { $$ } } ¦ while (flip()) { $$ if ($B) break; $$ } ¦ do { $$ } while (flip());
  switch (Number($B)) { case 0: { $$ } case 1: { $$ break; } default: { $$ } } ¦ $L.forEach(‹(%S) => { $$ }›); ¦ new Map($M).forEach(‹(%S, %S) => { $$ }›);
  try { $$ if ($B) throw new Error($S); $$ } catch (e) { const %S = String(e); $$ } ¦ try { $$ } finally { $$ } ¦ if (flip() && $B) return $S;
  { let last: string = $S; for (let n = 0; ; n++) { if (n > 0) break; $$ last = await $P; } await $A.ask(last); }
  try { ‹(() => { throw new Fault($S, $S); })›(); } catch (e) { const %S = (e as Fault).detail + (e as Fault).message; $$ }
  { const c = channel<string>(); const r = future(«async () => { for await (const %S of c) { $$ } }»); try { c.send($S); $$ c.send($S); } finally { c.close(); } await r; }
  { const y = «(async function* () { yield $S; $$ yield $S; })»(); for await (const %S of y) { $$ } }
  { let open!: (x: string) => void; const gate = new Promise<string>((done) => { open = done; }); const r = gate.then($G); open($S); await r; }`);

interface Context {
  variables: { type: string; name: string }[];
  awaits: boolean;
  /** Only the script itself is sure to accept a `return` of a string. */
  isTop: boolean;
}

export function seededRandom(seed: number) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** `more` adds templates for compound expressions, and `without` leaves out the statements that match it. */
export function generateScript(seed: number, more: Record<string, string[]> = {}, without?: RegExp): string {
  const random = seededRandom(seed);
  const pick = <T>(items: T[]) => items[Math.floor(random() * items.length)];
  let names = 0;

  const fits = (template: string, { variables, awaits, isTop }: Context) =>
    (awaits || !template.replace(/«.*?»/g, "").includes("await")) &&
    !without?.test(template) &&
    (isTop || !template.includes(") return")) &&
    [...template.matchAll(/&([A-Z])/g)].every(([, type]) => variables.some((one) => one.type === type));

  function expand(template: string, outer: Context, depth: number): string {
    const contexts = [{ ...outer, variables: [...outer.variables] }];
    return template.replace(/\$\$|[$&%][A-Z]|[‹›«»]/g, (token) => {
      const context = contexts.at(-1)!;
      const type = token[1];
      if (token === "$$") return statements(context, depth - 1, 1 + Math.floor(random() * 2));
      if (token[0] === "$") return expression(type, context, depth - 1);
      if (token[0] === "&") return pick(context.variables.filter((one) => one.type === type)).name;
      if (token[0] === "%")
        return context.variables[context.variables.push({ type, name: `v${names++}` }) - 1].name;
      if ("›»".includes(token)) contexts.pop();
      else contexts.push({ variables: [...context.variables], awaits: token === "«", isTop: false });
      return "";
    });
  }

  function expression(type: string, context: Context, depth: number): string {
    const templates = depth > 0 && random() < 0.75 ? COMPOUNDS[type].concat(more[type] ?? []) : LEAVES[type];
    const fitting = templates.filter((template) => fits(template, context));
    const text = expand(pick(fitting.length > 0 ? fitting : LEAVES[type].slice(-1)), context, depth);
    // The cast keeps literal types and narrowing from making a script ill-typed.
    return type === "B" || /^\w+$/.test(text) ? text : `(${text} as ${TYPES[type]})`;
  }

  function statements(outer: Context, depth: number, count: number): string {
    const context = { ...outer, variables: [...outer.variables] };
    return (
      Array.from({ length: count }, () => {
        if (random() < 0.55) {
          const fitting = STATEMENTS.filter(
            (one) => fits(one, context) && (depth > 0 || !one.includes("$$")),
          );
          return fitting.length > 0 ? expand(pick(fitting), context, depth) : "";
        }
        const type = pick([..."SSSVVLLRRDMEOFHGPPQAAT"]);
        const value = expression({ V: "S", H: "F" }[type] ?? type, context, depth);
        const name = `v${names++}`;
        context.variables.push({ type, name });
        return `${"VH".includes(type) ? "let" : "const"} ${name}: ${TYPES[type]} = ${value};`;
      }).join("\n") + (count > 2 ? `\n${expand("await agent().ask($S);\nreturn $S;", context, 4)}` : "")
    );
  }

  const seeds = ["s1", "s2", "s3"];
  const variables = seeds.map((name) => ({ type: "S", name }));
  return [
    PRELUDE,
    "const flip = () => Boolean((args.flip as () => unknown)());",
    ...seeds.map((name) => `const ${name} = await agent().ask("");`),
    statements({ variables, awaits: true, isTop: true }, 3, 4 + Math.floor(random() * 8)),
  ].join("\n");
}
