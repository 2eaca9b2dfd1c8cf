// GitHub's workflow commands, which put each finding on its line of a pull request.
import { t } from "@vscode/l10n";
import { findingsOf } from "../../protocol/findings";
import { failedSteps } from "../../protocol/state/selectors";
import { withoutLogCommands } from "../../wording/buildLogs";
import { findingWords, placeWords } from "../../wording/findings";
import { stepTitle } from "../../wording/runs";
import { firstOf } from "../../wording/text";
import { type ReportSource, shortfallOf } from "./source";

const LEVELS = { high: "error", medium: "warning", low: "notice" };
const FAILURES_NAMED = 10;

/** With its line ends encoded, a text cannot start a command of its own. The runner knows no other escapes. */
function escaped(text: string, special: RegExp): string {
  const printable = text.replace(/\r\n?|[\x85\u2028\u2029]/g, "\n").replace(/(?![\t\n])\p{Cc}/gu, " ");
  return withoutLogCommands(printable).replace(special, (character) => encodeURIComponent(character));
}

function command(level: string, properties: Record<string, string | number | undefined>, message: string) {
  const given = Object.entries(properties).filter(([, value]) => value !== undefined);
  const list = given.map(([name, value]) => `${name}=${escaped(String(value), /[%\n:,]/g)}`).join(",");
  return `::${level} ${list}::${escaped(message, /[%\n]/g)}\n`;
}

export function annotations({ state, repositoryPath }: ReportSource): string {
  const { name } = state.origin!;
  const shortfall = shortfallOf(state);
  if (shortfall)
    return command(state.status === "completed" ? "notice" : "error", { title: name }, shortfall);
  const findings = findingsOf(state.value).map((finding) => {
    const { place, severity, tags } = finding;
    const file = repositoryPath(place.path);
    const title = tags.length > 0 ? `${name} (${tags.join(", ")})` : name;
    const words = [file ? "" : placeWords(place), findingWords(finding)].filter(Boolean).join(": ");
    return command(LEVELS[severity], { file, line: file && place.line, title }, words || placeWords(place));
  });
  // The job passes, and with no annotation it would look as if everything had been checked.
  const failed = failedSteps(state).flatMap((step) =>
    step.input.kind === "ask" ? stepTitle(step, state) : [],
  );
  const gap = t(
    "Findings may be missing, since these failed: {0}",
    firstOf(failed, FAILURES_NAMED).join(", "),
  );
  return [...(failed.length > 0 ? [command("warning", { title: name }, gap)] : []), ...findings].join("");
}
