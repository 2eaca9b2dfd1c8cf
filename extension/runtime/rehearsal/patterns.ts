interface Term {
  /** The characters allowed here, a group's branches, or the number of the group to repeat. */
  atom: string[] | { branches: Term[][]; group?: number } | number;
  min: number;
  max: number;
}

const TOKEN =
  /\[(?:\\.|[^\]\\])*\]|\\[pPu]\{[^}]*\}|\\u\w{4}|\\x\w\w|\\c\w|\\.|\(\?(?:<?[=!]|<[^>]*>|:)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gsu;
const ASSERTION = /^(?:[$^]|\\[bB]|\(\?<?[=!])$/;
const ALPHABET = [
  ..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
  ..." _-./:@#!\"$%&'()*+,;<=>?[\\]^`{|}~\t\n\réÉαж中文あア한😀",
];
const ATTEMPTS = 200;

/** Texts that are likely to match a valid pattern. The caller tests each, since assertions are passed over. */
export function* textsMatching(pattern: string, serial: number, minLength: number): Generator<string> {
  const branches = parse(pattern);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    // Repeats beyond the fewest allowed, shared among the terms. Early attempts have some, to tell texts apart.
    let spare = attempt < 4 ? 3 - attempt : Math.max(0, minLength - ((attempt - 4) % (minLength + 1)));
    // The serial is spelt out in the choices made, like a number in its digits.
    let rest = serial - 1 + Math.floor(attempt / 4) * 7919 * attempt;
    const pick = <T>(options: T[]) => {
      const option = options[rest % options.length];
      rest = Math.floor(rest / Math.max(1, options.length)) || (attempt < 4 ? 0 : (rest + attempt) * 31);
      return option;
    };
    const captured = new Map<number | undefined, string>();
    const spell = ({ atom }: Term): string => {
      if (typeof atom === "number") return captured.get(atom) ?? "";
      if (Array.isArray(atom)) return pick(atom) ?? "";
      const text = write(atom.branches);
      captured.set(atom.group, text);
      return text;
    };
    const write = (options: Term[][]): string =>
      (pick(options) ?? [])
        .map((term) => {
          const extra = Math.min(spare, term.max - term.min);
          spare -= extra;
          return Array.from({ length: term.min + extra }, () => spell(term)).join("");
        })
        .join("");
    yield write(branches);
  }
}

function parse(pattern: string): Term[][] {
  const tokens = (pattern.match(TOKEN) ?? []).reverse();
  let groups = 0;

  function alternatives(): Term[][] {
    let terms: Term[] = [];
    const branches = [terms];
    for (let token = tokens.pop(); token !== undefined && token !== ")"; token = tokens.pop()) {
      const last = terms.at(-1);
      if (token === "|") branches.push((terms = []));
      else if (last && /^[*+?{]/.test(token)) Object.assign(last, repeats(token));
      else {
        const atom = atomOf(token);
        if (!ASSERTION.test(token)) terms.push({ atom, min: 1, max: 1 });
      }
    }
    return branches;
  }

  function atomOf(token: string): Term["atom"] {
    if (/^\\[1-9]$/.test(token)) return Number(token[1]);
    if (!token.startsWith("(")) return charactersOf(token);
    const group = token === "(" || token.endsWith(">") ? ++groups : undefined;
    return { group, branches: alternatives() };
  }

  return alternatives();
}

function repeats(quantifier: string): { min: number; max: number } {
  if (quantifier.startsWith("?")) return { min: 0, max: 1 };
  if (!quantifier.startsWith("{")) return { min: quantifier.startsWith("+") ? 1 : 0, max: Infinity };
  const [min, max = min] = quantifier.replace(/[{}?]/g, "").split(",");
  return { min: Number(min), max: max === "" ? Infinity : Number(max) };
}

/** Asks the regular expression engine, rather than reading classes and escapes ourselves. */
function charactersOf(token: string): string[] {
  const escaped = [...token.matchAll(/\\[ux]\{?([\da-f]{2,6})/gi)].map(([, hex = ""]) =>
    String.fromCodePoint(Math.min(0x10ffff, parseInt(hex, 16))),
  );
  try {
    const expression = new RegExp(`^${token}$`, "u");
    const allowed = [...new Set([...ALPHABET, ...token, ...escaped])].filter((text) => expression.test(text));
    const plain = allowed.filter((text) => /[a-z\d]/i.test(text));
    return plain.length > 0 ? plain : allowed;
  } catch {
    return [];
  }
}
