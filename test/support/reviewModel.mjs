const submit = (result) => ({ calls: [{ tool: "submit_result", json: JSON.stringify({ result }) }] });

export const isRefutation = ({ text }) => text.includes("Try to refute each");

/**
 * A scripted model for the built-in review. It claims a defect at each new line that says `BUG severity: issue`,
 * and refutes the claims that say "imagined".
 */
export function reviewModel(request) {
  if (isRefutation(request)) {
    const claims = [...request.text.matchAll(/^Claim (\d+), at (.*)/gm)];
    return submit({
      verdicts: claims.map(([, number, claim]) => ({
        claim: Number(number),
        reason: "The caller decides it.",
        holds: !claim.includes("imagined"),
      })),
    });
  }
  const findings = request.text
    .split(/^=== /m)
    .slice(1)
    .flatMap((file) =>
      [...file.matchAll(/^(\d+)\+.*BUG (\w+): (.*)/gm)].map(([, line, severity, issue]) => ({
        path: file.slice(0, file.search(/ \((added|modified|renamed)/)),
        line: Number(line),
        severity,
        issue,
        evidence: "An empty cart reaches it, and the total is then wrong.",
        fix: "Return early when there are no items.",
      })),
    );
  return submit({ findings });
}
