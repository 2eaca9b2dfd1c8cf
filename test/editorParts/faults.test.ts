import { expect, test } from "vitest";
import { faultOf } from "../../extension/editor/models/faults";

// Copilot's own errors are raised in a real editor, by test/editor/host/models.mjs. These are other providers'.
test.each([
  ["429 Too Many Requests", "throttled"],
  ["HTTP 429: quota exceeded for requests per minute", "throttled"],
  ['429 {"error":{"code":"insufficient_quota"}}', "quota"],
  ["400 Your credit balance is too low", "quota"],
  ["Request failed with status 401", "signIn"],
  ["Overloaded", "overloaded"],
  ["API error: 529", "overloaded"],
  ["connect ECONNREFUSED", "network"],
  ["400 prompt is too long: 210000 tokens", "contextLimit"],
  ['Request Failed: 400 {"code":"model_not_supported"}', "missingModel"],
  ["Request Failed: 400 the tool check_connection has no description", "badRequest"],
  ["A description may have at most 512 characters", "badRequest"],
  ["Stream closed prematurely", "network"],
  ["Error on conversation request. Check the log for more details.", "network"],
  ["Request canceled by server", "network"],
  ["Sorry, you have exceeded your Copilot token usage.", "throttled"],
  ["Something new", "badRequest"],
])("%s is %s", (message, kind) => {
  expect(faultOf(new Error(message)).kind).toBe(kind);
});

test("a throttle keeps the wait that it asks for", () => {
  const error = Object.assign(new Error("Wait."), { code: "RateLimited", retryAfter: 4000 });
  expect(faultOf(error)).toMatchObject({ kind: "throttled", retryAfterMs: 4000 });
});

test("a cause is read when the error itself says nothing", () => {
  expect(faultOf(new Error("Failed", { cause: { name: "ChatQuotaExceeded" } })).kind).toBe("quota");
});

test("a withdrawn model is named in a sentence, though the editor gives only its id", () => {
  const said = (message) => faultOf(Object.assign(new Error(message), { code: "NotFound" })).message;
  expect(said("copilot/gpt-4.1")).toBe("The model copilot/gpt-4.1 is no longer available.");
  expect(said("The model is gone.")).toBe("The model is gone.");
});
