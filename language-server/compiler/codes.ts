/** Our own diagnostics; docs/diagnostics.md explains each. Codes from 9100 are warnings. */
export const Code = {
  facadeEscapes: 9001,
  notJson: 9002,
  computedCommand: 9003,
  badPhase: 9004,
  duplicateName: 9005,
  nameInFanOut: 9006,
  badArtifactId: 9007,
  misplacedDashboard: 9008,
  twoPrimaries: 9009,
  computedModel: 9010,
  badHole: 9012,
  badBudget: 9013,
  clockOrChance: 9014,
  overLimit: 9015,
  unclosedHeader: 9016,
  headerSyntax: 9017,
  headerValue: 9018,
  nameMayRepeat: 9104,
  unusedExpression: 9106,
  headerAdvice: 9107,
  unknownPersonaKey: 9108,
  ignoredTag: 9109,
  noGraph: 9110,
  untypedAsk: 9111,
} as const;

export const FIRST_WARNING = 9100;
