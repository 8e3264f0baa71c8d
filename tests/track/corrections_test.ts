// Corrections through the chain and through later commits. How single lines are followed is in trace_test.ts.

import assert from "node:assert/strict";
import { totalCorrections } from "../../lib/track/lines/correction_counts.ts";
import { readCorrections } from "../../lib/track/records/correction_files.ts";
import { numbered, scenario } from "../support/sandbox.ts";
import { COMMIT_ALL, TrackedWork } from "./in_process.ts";
import { addTeammate } from "./teammate.ts";

/** The counts of all records that are not zero, but for `corrected`, which is the sum of the stages. */
async function countsOf(work) {
  const { corrected, ...counts } = totalCorrections(await work.records());
  assert.equal(corrected, counts.before_commit + counts.before_merge + counts.thrown_away);
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
}

async function askedOf(work) {
  return (await work.records()).flatMap(({ folder }) => readCorrections(folder)).map(({ asked }) => asked);
}

const fix = (lines) => `sed -i '${lines}s/step/stage/' a.txt`;

/** Ten committed lines on the branch `work`, which is pushed. */
async function onBranch(box, files) {
  const work = new TrackedWork(box.repo(files));
  const theirs = addTeammate(work.repo);
  await work.do("git switch -qc work");
  await work.turn("Write", "seq -f 'step %g' 10 >>a.txt");
  await work.do(`${COMMIT_ALL}; git push -qu origin work`);
  return { work, theirs, other: box.at("other") };
}

scenario("a correction has the words that asked for it, and thanks are no feedback", async (box) => {
  const work = new TrackedWork(box.repo());
  await work.turn("Plan", { "plan.md": "plan\n" });
  await work.turn("Build", { "a.txt": numbered(5, "step") });
  await work.turn("Call it a stage", fix(2));
  await work.turn("Thanks, commit it", COMMIT_ALL);
  await work.turn("Write more", { "b.txt": "b\n" });
  await work.turn("Thanks, commit it", COMMIT_ALL);
  const [first, second] = (await work.records()).sort((a, b) => b.feedback_count - a.feedback_count);
  const [{ before, after, asked, by }] = readCorrections(first.folder);
  assert.deepEqual([before, after, asked, by], [["step 2"], ["stage 2"], "Call it a stage", "directed"]);
  assert.deepEqual([first.feedback_count, first.analysis, first.person], [2, "pending", "test@example.com"]);
  assert.deepEqual([second.feedback_count, second.analysis, second.pass_through], [0, "not-needed", true]);
});

scenario("generated files and a person's own lines cost no analysis", async (box) => {
  const work = new TrackedWork(box.repo({ "rereview.jsonc": '{"generated": ["dist/**"]}' }));
  await work.turn("Write", { "a.txt": "a\n", "dist/a.js": "1\n", "api.go": "// Code generated. DO NOT EDIT.\n1\n" });
  await work.do({ "a.txt": "a\nmine\n", "dist/a.js": "2\n", "yarn.lock": numbered(9) }, COMMIT_ALL);
  const { lines, analysis } = await work.onlyRecord();
  assert.deepEqual(await countsOf(work), { written: 1 });
  assert.deepEqual([lines.hand_edit, lines.auto_fix.added, analysis], [{ added: 1, removed: 0 }, 10, "not-needed"]);
});

scenario("beside a session that died, a turn's lines are still an agent's, with its model", async (box) => {
  const work = new TrackedWork(box.repo());
  await work.prompt("Never ends", { session: "dead", model: "old" });
  await work.do({ "a.txt": "1\n2\n" });
  await work.prompt("Go on");
  Deno.writeTextFileSync(work.transcript(), '{"type":"assistant","message":{"model":"new"}}\n');
  await work.do({ "b.txt": "3\n" });
  await work.stop();
  await work.do({ "c.txt": "whose\n" });
  await work.turn("Again", { "d.txt": "4\n" });
  await work.do(COMMIT_ALL);
  assert.deepEqual(await countsOf(work), { written: 4, unknown: 1 });
  const { writers } = await work.onlyRecord();
  assert.deepEqual(writers.map(({ model, corrections }) => [model, corrections.written]), [
    ["old", 2],
    [null, 1],
    ["new", 1],
  ]);
});

for (
  const [how, script] of Object.entries({
    "a checkout": "git checkout -q .",
    "a dropped stash": "git stash -q; git stash drop -q",
    "a hard reset": "git reset -q --hard HEAD~",
    "a forced switch": "git switch -qf -c other HEAD~",
    "a commit of something else": `git checkout -q .; echo mine >b.txt; ${COMMIT_ALL}`,
  })
) {
  scenario(`work that ${how} throws away is counted once, with no further prompt`, async (box) => {
    const work = new TrackedWork(box.repo({ "a.txt": "old\n" }));
    work.repo.commit({ "a.txt": "new\n" });
    await work.turn("Write", "seq -f 'step %g' 4 >>a.txt");
    await work.do(script);
    assert.deepEqual(await countsOf(work), { written: 4, thrown_away: 4 });
    await work.turn("Explain");
    const { outcome, pass_through, corrections } = await work.onlyRecord();
    assert.deepEqual([outcome, pass_through, corrections.written], ["discarded", false, 4]);
  });
}

scenario("stashed and renamed work is not thrown away, until the stash is dropped", async (box) => {
  const work = new TrackedWork(box.repo());
  await work.turn("Write", { "a.txt": numbered(6, "step") });
  await work.do("mv a.txt b.txt");
  await work.turn("Explain");
  await work.do(COMMIT_ALL);
  await work.turn("Write", "seq -f 'more %g' 3 >>b.txt");
  await work.do("git stash -q");
  assert.deepEqual(await countsOf(work), { written: 6 });
  await work.do("git stash drop -q");
  assert.deepEqual(await countsOf(work), { written: 9, thrown_away: 3 });
});

scenario("a branch is followed through pushes and others' commits, up to its merge", async (box) => {
  const { work, theirs, other } = await onBranch(box);
  await work.turn("Rename the first", fix(1));
  await work.do(`${COMMIT_ALL}; git push -q`);
  other.sh(`git fetch -q; git switch -q work; ${fix(2)}; git commit -qam Review; git push -q; git switch -q main`);
  await work.do(fix("2,3"), COMMIT_ALL);
  assert.deepEqual(await countsOf(work), { written: 11, before_merge: 3 });
  assert.deepEqual((await askedOf(work)).filter(Boolean), ["Rename the first"]);
  other.sh(`git switch -q work; ${fix(4)}; git commit -qam Again; git switch -q main; git merge -q --no-ff work`);
  theirs(fix("5,9"));
  await work.do("git fetch -q");
  assert.deepEqual(await countsOf(work), { written: 11, before_merge: 4 });
  assert.deepEqual((await work.records()).map(({ outcome }) => outcome), ["merged", "merged"]);
});

scenario("a squash shows corrections that were never fetched, and takes back a deleted branch's loss", async (box) => {
  const { work, theirs, other } = await onBranch(box, { "a.txt": numbered(5) });
  await work.do("git switch -q main; git branch -qD work; git branch -qrD origin/work");
  assert.deepEqual(await countsOf(work), { written: 10, thrown_away: 10 });
  other.sh(`git fetch -q; git merge -q --squash origin/work; ${fix("6,8")}; git commit -qam Squash`);
  other.sh("git push -q origin main :work");
  theirs(fix("9,15"));
  await work.do("git pull -q");
  assert.deepEqual(await countsOf(work), { written: 10, before_merge: 3 });
  other.sh("git checkout -q HEAD~2 a.txt; git commit -qm 'Revert \"Squash\"'; git push -q");
  await work.do("git pull -q");
  // The other seven had been changed after the merge, by then.
  assert.deepEqual(await countsOf(work), { written: 10, before_merge: 3 });
});

scenario("a revert throws merged work away, and a fast-forward ends the following", async (box) => {
  const { work } = await onBranch(box);
  await work.do(fix(1), COMMIT_ALL, "git switch -q main; git merge -q work; git branch -qD work", fix(2), COMMIT_ALL);
  assert.deepEqual(await countsOf(work), { written: 10, before_merge: 1 });
  await work.do("git switch -qc undo; git revert --no-edit HEAD~2 || { git rm -q a.txt; git commit -q --no-edit; }");
  assert.deepEqual(await countsOf(work), { written: 10, before_merge: 1 });
  await work.do("git switch -q main; git merge -q undo");
  assert.deepEqual(await countsOf(work), { written: 10, before_merge: 1, thrown_away: 8 });
});

scenario("a host's rebase of the branch is no squash, though its first commit has most of the lines", async (box) => {
  const { work, other } = await onBranch(box);
  await work.turn("Rename the first", fix(1));
  await work.do("git commit -qam Rename; git push -q");
  other.sh("git fetch -q; echo b >b.txt; git add .; git commit -qm B; git cherry-pick main..origin/work");
  other.sh("git push -q origin main :work");
  await work.do("git switch -q main; git pull -qp; git branch -qD work");
  assert.deepEqual(await countsOf(work), { written: 11, before_merge: 1 });
});

scenario("work on the default branch is followed until it is pushed", async (box) => {
  const work = new TrackedWork(box.repo());
  addTeammate(work.repo);
  await work.turn("Write", { "a.txt": numbered(10, "step") }, COMMIT_ALL);
  await work.do(fix(1), COMMIT_ALL, "git push -q", fix(2), COMMIT_ALL, "git push -q");
  assert.deepEqual(await countsOf(work), { written: 10, before_merge: 1 });
});

scenario("a rebase, a rename and a later formatting correct nothing, and the lines are still followed", async (box) => {
  const { work, theirs } = await onBranch(box);
  theirs("echo theirs >b.txt");
  await work.do("git pull -q --rebase origin main; git push -qf", "sed -i 's/ /   /' a.txt", COMMIT_ALL);
  await work.do("git mv a.txt c.txt", COMMIT_ALL);
  assert.deepEqual(await countsOf(work), { written: 10 });
  await work.do("sed -i 1s/step/stage/ c.txt", COMMIT_ALL);
  assert.deepEqual(await countsOf(work), { written: 10, before_merge: 1 });
});

scenario("a commit that a reset takes back is not thrown away while its work is in hand", async (box) => {
  const work = new TrackedWork(box.repo());
  await work.turn("Write", { "a.txt": numbered(4, "step") }, COMMIT_ALL);
  await work.turn("Write", { "b.txt": numbered(3) }, COMMIT_ALL);
  await work.do("git reset -q --soft HEAD~2");
  assert.deepEqual(await countsOf(work), { written: 7 });
  await work.do(fix(1), COMMIT_ALL);
  assert.deepEqual(await countsOf(work), { written: 7, before_merge: 1 });
  await work.do("git reset -q --hard HEAD~");
  assert.deepEqual(await countsOf(work), { written: 7, thrown_away: 7 });
});
