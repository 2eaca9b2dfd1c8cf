import { Refusal } from "../../protocol/errors";
import { cacheIn } from "../../runs/store/cachedEntries";
import { formatBytes, plural } from "../../wording/words";
import { EXIT, labelled, print, printJson } from "../terminal";

export async function cache(action: string | undefined, { json }: { json?: boolean }): Promise<number> {
  if (action !== undefined && action !== "clear")
    throw new Refusal(`There is no "dwf cache ${action}". Use "dwf cache" or "dwf cache clear".`);
  const answers = cacheIn();
  const before = await answers.size();
  if (action) await answers.shrinkTo(0);
  const { folder, limitBytes } = answers;
  const held = `${plural(before.entries, "answer")}, ${formatBytes(before.bytes)}`;
  if (json) printJson({ folder, ...(action ? await answers.size() : before), limitBytes });
  else if (action) print(`Removed ${held}.`);
  else
    print(
      labelled([
        ["Folder", [folder]],
        ["Holds", [`${held} of at most ${formatBytes(limitBytes)}`]],
      ]),
    );
  return EXIT.ok;
}
