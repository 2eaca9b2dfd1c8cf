const call = (tool, input) => ({ calls: [{ tool, json: JSON.stringify(input) }] });

export const REVIEWED_FILES = {
  "src/sum.js": "export const sum = (a, b) => a - b;\n",
  "src/max.js": "export const max = Math.max;\n",
};

/** A scripted model for the review example: it reads its file, and finds the one defect. */
export function reviewer({ text, results, tools }) {
  if (!tools.some(({ name }) => name === "submit_result")) return { text: "# Review\n\n`sum` subtracts." };
  if (results.length === 0) return call("read_file", { path: /src\/\w+\.js/.exec(text)[0] });
  const findings = text.includes("a - b") ? [{ line: 1, severity: "high", problem: "It subtracts." }] : [];
  return call("submit_result", { result: { findings } });
}
