// GitHub's workflow commands, which put each finding on its line of a pull request.
import { findingsOf } from "../../protocol/findings";
import { withoutLogCommands } from "../../wording/buildLogs";
import { findingWords, placeWords } from "../../wording/findings";
import { type ReportSource, shortfallOf } from "./source";

const LEVELS = { high: "error", medium: "warning", low: "notice" };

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
  return findingsOf(state.value)
    .map((finding) => {
      const { place, severity, tags } = finding;
      const file = repositoryPath(place.path);
      const title = tags.length > 0 ? `${name} (${tags.join(", ")})` : name;
      const words = [file ? "" : placeWords(place), findingWords(finding)].filter(Boolean).join(": ");
      return command(LEVELS[severity], { file, line: file && place.line, title }, words || placeWords(place));
    })
    .join("");
}
