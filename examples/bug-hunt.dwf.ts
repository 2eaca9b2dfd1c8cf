/* zcode-workflow
description: Hunt for bugs in rounds, while a pool of subagents tries to confirm each one.
whenToUse: For an open-ended search that should stop when it runs dry.
args:
  area:
    type: string
    default: the whole repository
*/

interface Suspect {
  /** As `path:line`. */
  where: string;
  /** @maxLength 300 */
  claim: string;
}

const MAX_ROUNDS = 3;
const CONFIRMERS = 3;

const suspects = channel<Suspect>("suspects");
const confirmed: Suspect[] = [];
const notCovered: string[] = [];
// Rejected suspects stay in here too, or the hunter would bring them back every round.
const seen = new Set<string>();

artifact.metrics("tally", { metrics: [{ field: "seen" }, { field: "confirmed" }] });

const hunting = future(async () => {
  phase("Hunt");
  const hunter = agent("Hunter", { system: "You look for real bugs.", readOnly: true });
  try {
    for (let round = 1; round <= MAX_ROUNDS; round++) {
      const found = await hunter.ask<Suspect[]>(
        `Find up to five bugs in ${args.area}, other than at: ${[...seen].join(", ")}`,
      );
      const fresh = found.filter((suspect) => !seen.has(suspect.where));
      if (fresh.length === 0) break;
      for (const suspect of fresh) {
        seen.add(suspect.where);
        suspects.send(suspect);
      }
      if (round === MAX_ROUNDS) notCovered.push("The last round still found suspects, so there may be more.");
    }
  } catch (error) {
    notCovered.push(`The hunt ended early: ${error}`);
  } finally {
    suspects.close();
  }
});

phase("Confirm");
const confirming = Array.from({ length: CONFIRMERS }, async (_, index) => {
  const confirmer = agent(`Confirmer ${index + 1}`, {
    system: "You doubt every bug report.",
    readOnly: true,
  });
  for await (const suspect of suspects) {
    try {
      const { real } = await confirmer.ask<{ real: boolean }>(
        `Is this true of ${suspect.where}? ${suspect.claim}`,
      );
      if (real) confirmed.push(suspect);
    } catch (error) {
      notCovered.push(`${suspect.where} was neither confirmed nor ruled out: ${error}`);
    }
    report({ seen: seen.size, confirmed: confirmed.length }, "tally");
  }
});
await Promise.all([hunting, ...confirming]);

const list = confirmed.map(({ where, claim }) => `- ${where}: ${claim}`).join("\n");
await artifact.markdown("bugs", list || "No bug was confirmed.", { title: "Confirmed bugs", primary: true });

return { confirmed, notCovered };
