// One random schedule: editors in worktrees, a person who saves, and kills. It throws if the workspace is wrong.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { emptyJournal, openSession } from "./rig";

const FILES = ["a", "b", "sub/c"];
const ROWS = 4;

function randomFrom(seed) {
  return (below) => {
    seed = (Math.imul(seed ^ (seed >>> 15), 0x2c1b3c6d) + 0x9e3779b9) >>> 0;
    return (seed >>> 8) % below;
  };
}

/** Rows are kept apart, so that edits conflict only if they are in the same one. */
const startOf = () => Array.from({ length: ROWS }, (_, row) => `row${row}\n-${row}\n-\n`).join("");
const withToken = (text, row, token) => text.replace(new RegExp(`^row${row}\\b.*`, "m"), `$& ${token}`);
const tokensIn = (text) => text.match(/\b[wp]\d+x\d+\b/g) ?? [];

/** Keeps both sides, as a subagent is asked to. */
function resolved(text) {
  return text.replace(/^<{7} .*\n([^]*?)^\|{7} [^]*?^={7}\n([^]*?)^>{7} .*\n/gm, (_, ours, theirs) =>
    ours.replace(/^row\d.*/gm, (line) => {
      const other = new RegExp(`^${line.slice(0, 4)}.*`, "m").exec(theirs)?.[0] ?? "";
      return [line.slice(0, 4), ...new Set(tokensIn(`${line} ${other}`))].join(" ");
    }),
  );
}

export async function playSchedule(
  seed,
  root,
  home,
  tally = { merged: 0, conflicts: 0, kills: 0, killsInMerge: 0, saves: 0 },
) {
  const random = randomFrom(seed * 7919 + 1);
  const at = (file) => path.join(root, file);
  for (const name of fs.readdirSync(root)) if (name !== ".git") fs.rmSync(at(name), { recursive: true });
  fs.mkdirSync(at("sub"));
  for (const file of FILES) fs.writeFileSync(at(file), startOf());

  const editors = Array.from({ length: 2 + random(2) }, (_, index) => ({
    name: `w${index}`,
    edits: Array.from({ length: 1 + random(3) }, (_, number) => ({
      token: `w${index}x${number}`,
      file: random(5) === 0 ? `new/${index}-${number}` : FILES[random(FILES.length)],
      row: random(ROWS),
      byCommand: random(24) === 0,
    })),
    // Some merge again with the markers still there, and some never merge.
    ending: ["resolve", "resolve", "resolve", "insist", "leave"][random(5)],
    merged: undefined,
  }));
  const saved = [];
  /** A person who saves on top of half a merge has made that part their own. */
  const adopted = new Set();
  let killsLeft = random(3);
  let session;

  function disturb() {
    if (session.isKilled) return;
    if (random(6) === 0 && saved.length < 4) {
      const [file, row, token] = [FILES[random(FILES.length)], random(ROWS), `p0x${saved.length}`];
      const text = withToken(fs.readFileSync(at(file), "utf8"), row, token);
      fs.writeFileSync(at(file), text);
      saved.push(token);
      for (const other of tokensIn(text.split("\n").find((line) => line.includes(token)))) adopted.add(other);
      tally.saves++;
    }
    if (killsLeft > 0 && random(8) === 0) {
      [session.isKilled, killsLeft] = [true, killsLeft - 1];
      tally.kills++;
      if (Object.values(session.state.worktrees).some((tree) => tree.merging)) tally.killsInMerge++;
    }
  }

  async function work(editor) {
    if (editor.merged !== undefined) return;
    const tree = session.tree(editor.name);
    for (const edit of editor.edits.filter(({ isDone }) => !isDone)) {
      const { file, row, token } = edit;
      const text = file.startsWith("new/") ? `row${row}\n` : await tree.read(file);
      const next = text.includes(token) ? text : withToken(text, row, token);
      if (!edit.byCommand) await tree.put(file, next);
      else await tree.call("run", "sh", ["-c", 'mkdir -p new; printf %s "$1" > "$0"', file, next]);
      edit.isDone = true;
    }
    for (let round = 0; editor.ending !== "leave" && round < 3; round++) {
      const { merged, conflicts } = await tree.merge();
      if (merged) return void (editor.merged = ++tally.merged > 0);
      tally.conflicts++;
      if (editor.ending === "resolve")
        for (const file of conflicts) await tree.put(file, resolved(await tree.read(file)));
    }
    editor.merged = false;
  }

  const journal = emptyJournal();
  do {
    session = await openSession({ root, home, journal, beforeWrite: disturb });
    const works = await Promise.allSettled([session.worktrees.recover()]);
    if (!session.isKilled) works.push(...(await Promise.allSettled(editors.map(work))));
    await session.worktrees.close();
    const failed = works.find(({ status }) => status === "rejected");
    if (failed && !session.isKilled) throw failed.reason;
  } while (session.isKilled);

  const files = fs
    .readdirSync(root, { recursive: true })
    .filter((file) => !file.startsWith(".git") && fs.statSync(at(file)).isFile());
  const text = files.map((file) => fs.readFileSync(at(file), "utf8")).join("");
  const tokensOf = (some) => some.flatMap(({ edits }) => edits.map(({ token }) => token));
  const expected = new Set([...saved, ...adopted, ...tokensOf(editors.filter(({ merged }) => merged))]);
  const label = `Seed ${seed}`;
  assert.doesNotMatch(text, /^(<{7}|={7}|>{7}|\|{7})/m, label);
  assert.deepEqual(tokensIn(text).sort(), [...expected].sort(), label);
  for (const file of FILES)
    assert.equal(fs.readFileSync(at(file), "utf8").replace(/ [wp]\d+x\d+/g, ""), startOf(), label);
  for (const editor of editors.filter(({ merged }) => !merged)) {
    const tree = session.tree(editor.name);
    for (const { file, token } of editor.edits)
      assert.ok((await tree.read(file)).includes(token), `${label} lost ${token}`);
  }
  return tally;
}
