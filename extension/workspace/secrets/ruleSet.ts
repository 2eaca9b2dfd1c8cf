// Tokens that are known by their form: secretlint's recommended rules, and a few forms that those lack.

type FindTokens = (text: string) => string[];
interface Rule {
  meta: { id: string };
  create(context: object, options: object): { file?(source: { content: string }): void };
}

/**
 * The first four report more than the secret, so `credentials.ts` and `secretText.ts` do their work. The last
 * would let a comment in a file switch the others off.
 */
const UNUSED_RULES = /-(aws|basicauth|database-connection-string|privatekey|filter-comments)$/;

const FURTHER_FORMS = new RegExp(
  [
    String.raw`AIza[\w-]{35}|ya29\.[\w-]{40,2000}|GOCSPX-[\w-]{28}|(?:AKIA|ASIA)[A-Z2-7]{16}\b`,
    String.raw`sk-[A-Za-z0-9]{32,100}\b|xai-[A-Za-z0-9]{60,100}|pypi-AgE[\w-]{50,500}|whsec_[A-Za-z0-9+/]{32,100}`,
    String.raw`do[opr]_v1_[a-f0-9]{64}|\d{8,10}:AA[\w-]{33}`,
    // A signed JSON Web Token.
    String.raw`eyJ[\w-]{10,1000}\.eyJ[\w-]{10,5000}\.[\w-]{20,1000}`,
  ]
    .map((forms) => `\\b(?:${forms})`)
    .join("|"),
  "g",
);

let loading: Promise<FindTokens> | undefined;

export function loadRuleSet(): Promise<FindTokens> {
  return (loading ??= load());
}

/** The rules are called directly: secretlint's own runner is asynchronous, and indexes each text's lines. */
async function load(): Promise<FindTokens> {
  const { rules } = (await import("@secretlint/secretlint-rule-preset-recommend")) as unknown as {
    rules: Rule[];
  };
  let ranges: [number, number][] = [];
  const context = {
    createTranslator: () => () => "",
    report: ({ range }: { range: [number, number] }) => void ranges.push(range),
  };
  const checks = rules
    .filter(({ meta }) => !UNUSED_RULES.test(meta.id))
    .map((rule) => rule.create(context, {}));
  return (content) => {
    ranges = [];
    for (const check of checks) check.file?.({ content });
    return [...ranges.map((range) => content.slice(...range)), ...(content.match(FURTHER_FORMS) ?? [])];
  };
}
