import type { ModelFaultKind } from "../protocol/model";

export type Signs = [ModelFaultKind, ...RegExp[]][];

const zaiCode = (codes: string) => new RegExp(`code\\W{1,5}(${codes})\\b`);

/** Providers agree on little, so what they say is tried before their status. The first match wins. */
const BY_WORDS: Signs = [
  [
    "quota",
    /insufficient[_ ](quota|balance|credit|funds)|billing_|credit balance|budget_exceeded|arrearage/i,
    /usage limit|spend(ing)? (cap|limit)|exceeded_current_quota|per[-_ ]?day|daily (quota|limit)/i,
    /余额不足|使用上限|欠费/,
    zaiCode("1113|1304|1308|1309|1310"),
  ],
  ["signIn", /invalid_api_key|api key not valid|authentication_error/i],
  [
    "missingModel",
    /model_not_(found|supported)|invalid[_ ]model|not a valid model|model not exist/i,
    zaiCode("1211"),
  ],
  [
    "contextLimit",
    /context[_ ](length|window|size)|(prompt|input) (is )?too long|request too large/i,
    /maximum (model|prompt) length|exceeded model token limit|range of input length/i,
    /input token count [(\d) ]*exceeds/i,
    zaiCode("1261"),
  ],
  ["missingModel", /(not|n.t) support tool|support tool use|enable-auto-tool-choice|requires --jinja/i],
  [
    "filtered",
    /content[_ ](filter|policy)|data_inspection_failed|(input|prompt) was flagged/i,
    zaiCode("1301"),
  ],
  ["brokenToolJson", /tool_use_failed|(parse|parsing) tool call/i],
  ["throttled", /rate_limit/i],
];

const BY_STATUS: Record<number, ModelFaultKind> = {
  401: "signIn",
  402: "quota",
  403: "signIn",
  404: "missingModel",
  405: "missingModel",
  408: "network",
  409: "overloaded",
  413: "contextLimit",
  429: "throttled",
  501: "missingModel",
};

export function kindByWords(words: string, table = BY_WORDS): ModelFaultKind | undefined {
  return table.find(([, ...signs]) => signs.some((sign) => sign.test(words)))?.[0];
}

export function kindByStatus(status: number): ModelFaultKind {
  if (status < 400) return "missingModel";
  return BY_STATUS[status] ?? (status >= 500 ? "overloaded" : "badRequest");
}
