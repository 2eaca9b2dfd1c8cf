// One random schedule: editors in worktrees, a person who saves, and kills. It throws if the workspace is wrong.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { worktreeNamed } from "../../../extension/protocol/state/worktrees";
import { emptyJournal, openSession } from "../rig";

const FILES = ["a", "b", "sub/c"];
const ROWS = 4;
const MOST_SAVES = 5;
/** About long enough for a checkpoint, if nothing holds it back. */
const LATE_START_MS = 60;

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

export const emptyTally = () => ({
  merged: 0,
  conflicts: 0,
  kills: 0,
  killsInMerge: 0,
  saves: 0,
  savesInMerge: 0,
});

export async function playSchedule(seed, root, home, tally) {
  const random = randomFrom(seed * 7919 + 1);
  const at = (file) => path.join(root, file);
  for (const name of fs.readdirSync(root)) fs.rmSync(at(name), { recursive: true });
  fs.mkdirSync(at("sub"));
  for (const file of FILES) fs.writeFileSync(at(file), startOf());

  const editors = Array.from({ length: 2 + random(2) }, (_, index) => ({
    name: `w${index}`,
    edits: Array.from({ length: 1 + random(3) }, (_, number) => ({
      token: `w${index}x${number}`,
      file: random(5) === 0 ? `new/${index}-${number}` : FILES[random(FILES.length)],
      row: random(ROWS),
      byCommand: random(40) === 0,
    })),
    // Some merge again with the markers still there, and some never merge.
    ending: ["resolve", "resolve", "resolve", "insist", "leave"][random(5)],
    // It starts while another's merge is being written.
    isLate: index > 0 && random(4) === 0,
    merged: undefined,
  }));
  const saved = [];
  /** A person who saves on top of half a merge has made that part their own. */
  const adopted = new Set();
  let killsLeft = random(3);
  let [session, startLate] = [undefined, undefined];
  const merging = () => Object.values(session.state.worktrees).find((tree) => tree.merging)?.merging;
  const tokensOf = (some) => some.flatMap(({ edits }) => edits.map(({ token }) => token));

  function save() {
    // Mostly in a file that a merge is about to write, or has written.
    const written = FILES.filter((file) => merging()?.restorations.some((each) => each.path === file));
    const files = written.length > 0 && random(4) > 0 ? written : FILES;
    const [file, row, token] = [files[random(files.length)], random(ROWS), `p0x${saved.length}`];
    const text = withToken(fs.readFileSync(at(file), "utf8"), row, token);
    fs.writeFileSync(at(file), text);
    saved.push(token);
    for (const other of tokensIn(text.split("\n").find((line) => line.includes(token)))) adopted.add(other);
    tally.saves++;
    if (merging()) tally.savesInMerge++;
  }

  async function disturb() {
    if (session.isKilled) return;
    if (random(merging() ? 4 : 10) === 0 && saved.length < MOST_SAVES) save();
    if (killsLeft > 0 && random(merging() ? 5 : 20) === 0) {
      [session.isKilled, killsLeft] = [true, killsLeft - 1];
      tally.kills++;
      if (merging()) tally.killsInMerge++;
    } else if (startLate && merging() && random(2) === 0) {
      startLate();
      await sleep(LATE_START_MS);
    }
  }

  async function work(editor) {
    const tree = session.tree(editor.name);
    if (editor.isLate) await checkStart(editor, tree);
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

  async function checkStart(editor, tree) {
    const seen = [];
    for (const file of FILES) seen.push(...tokensIn(await tree.read(file)));
    for (const { edits } of editors.filter((other) => other !== editor)) {
      const tokens = edits.filter(({ file, token }) => FILES.includes(file) && !adopted.has(token));
      const there = tokens.filter(({ token }) => seen.includes(token));
      assert([0, tokens.length].includes(there.length), "A worktree started from half a merge");
    }
  }

  function checkWorkspace() {
    const files = fs.readdirSync(root, { recursive: true }).filter((file) => fs.statSync(at(file)).isFile());
    const text = files.map((file) => fs.readFileSync(at(file), "utf8")).join("");
    const expected = new Set([...saved, ...adopted, ...tokensOf(editors.filter(({ merged }) => merged))]);
    assert(!/^(<{7}|={7}|>{7}|\|{7})/m.test(text), "The workspace has markers");
    assert.equal(tokensIn(text).sort().join(), [...expected].sort().join());
    for (const file of FILES)
      assert.equal(fs.readFileSync(at(file), "utf8").replace(/ [wp]\d+x\d+/g, ""), startOf());
  }

  async function playSession() {
    await session.worktrees.recover();
    // A kill may have come after a merge was recorded, and before it was reported.
    for (const editor of editors)
      if (worktreeNamed(session.state, editor.name)?.ended?.how === "merged") editor.merged = true;
    checkWorkspace();
    const unfinished = editors.filter(({ merged }) => merged === undefined);
    const late = new Promise((resolve) => (startLate = () => resolve((startLate = undefined))));
    const [early, others] = [false, true].map((isLate) =>
      unfinished.filter((each) => each.isLate === isLate),
    );
    if (others.length === 0) startLate();
    const working = [
      Promise.allSettled(early.map(work)).finally(() => startLate?.()),
      late.then(() => Promise.allSettled(others.map(work))),
    ];
    const failed = (await Promise.all(working)).flat().find(({ status }) => status === "rejected");
    if (failed) throw failed.reason;
  }

  const journal = emptyJournal();
  do {
    session = await openSession({ root, home, journal, beforeWrite: disturb });
    const failure = await playSession().catch((error) => error);
    await session.worktrees.close();
    if (failure && (!session.isKilled || failure instanceof assert.AssertionError)) throw failure;
    if (session.isKilled && random(2) === 0 && saved.length < MOST_SAVES) save();
  } while (session.isKilled);

  checkWorkspace();
  for (const editor of editors.filter(({ merged }) => !merged)) {
    const tree = session.tree(editor.name);
    for (const { file, token } of editor.edits)
      assert((await tree.read(file).catch(String)).includes(token), `The worktree lost ${token}`);
  }
}
