import { git } from "./process";

const USUAL_NAMES = ["HEAD", "main", "master", "trunk", "develop"];
/** A fork's own default branch is often far behind that of `upstream`. */
const REMOTES = ["upstream", "origin"];

/** The branch that work here is meant for: the remotes' default that HEAD left last, or else a local one. */
export async function defaultBase(root: string, signal?: AbortSignal): Promise<string | undefined> {
  const places = [...REMOTES.map((remote) => `refs/remotes/${remote}`), "refs/heads"];
  const wanted = places.flatMap((place) => USUAL_NAMES.map((name) => `${place}/${name}`));
  const listed = await git(root, ["for-each-ref", "--format=%(refname) %(symref)", ...wanted], signal);
  const targets = new Map(listed.split("\n").map((line) => line.split(" ") as [string, string]));
  const [upstream, origin, local] = places.map((place) => {
    const ref = USUAL_NAMES.map((name) => `${place}/${name}`).find((each) => targets.has(each));
    return ref && (targets.get(ref) || ref).replace(/^refs\/(remotes|heads)\//, "");
  });
  if (!upstream || !origin) return upstream ?? origin ?? local;
  const commitsSince = async (ref: string) =>
    Number(await git(root, ["rev-list", "--count", `${ref}..HEAD`, "--"], signal).catch(() => 0));
  return (await commitsSince(upstream)) < (await commitsSince(origin)) ? upstream : origin;
}
