const { LanguageModelError } = require("vscode");

const named = (name, message) => Object.assign(new Error(message), { name });

/** Every way in which a request to a Copilot model is known to fail. */
module.exports = {
  noPermissions: () => LanguageModelError.NoPermissions("Consent was refused."),
  notFound: () => LanguageModelError.NotFound("The model is gone."),
  blocked: () => LanguageModelError.Blocked("The extension is temporarily blocked."),
  quota: () => named("ChatQuotaExceeded", "You have used this month's allowance."),
  quotaWithCode: () =>
    Object.assign(LanguageModelError.Blocked("Allowance used."), { name: "ChatQuotaExceeded" }),
  rateLimited: () => named("ChatRateLimited", "Please wait a moment."),
  tokenLimit: () => new Error("Message exceeds token limit."),
  filtered: () => new Error("Response got filtered."),
  noChoices: () => new Error("Response contained no choices."),
  badRequest: () => new Error('Request Failed: 400 {"error":{"message":"Bad request"}}'),
  serverError: () => new Error("Server error: 503"),
  network: () => new Error("net::ERR_CONNECTION_RESET"),
  tooLong: () => new Error("Response too long."),
  invalidToolJson: () => new Error("Invalid JSON for tool call"),
  wrapped: () =>
    Object.assign(new LanguageModelError("The model could not start."), {
      code: "Unknown",
      cause: named("ChatRateLimited", "Please wait a moment."),
    }),
};
