import assert from "node:assert/strict";
import { readReportMark } from "../../lib/report/report_mark.ts";
import { readRows } from "../../lib/report/rows.ts";
import { readProposals, storeProposals } from "../../lib/report/rules/suggest.ts";
import { allRecordFolders } from "../../lib/track/records/record_store.ts";
import { sweepChains } from "../../lib/track/sweep.ts";
import { writeDemoRecords } from "../support/demo_home.ts";
import { scenario } from "../support/sandbox.ts";
import { COMMIT_ALL, TrackedWork } from "./in_process.ts";

const CHAIN = "~/.rereview/chains/*";
const REWORKED = { agent: "+3 -0", review: "+0 -1", directed: "+0 -1" };

async function reworked(repo) {
  const work = new TrackedWork(repo);
  await work.turn("Write", "seq 3 > a.txt");
  await work.turn("Fewer", "seq 2 > a.txt");
  return work;
}

function sweep({ home, repo }) {
  return sweepChains({ home, env: repo.box.env, staleDays: 7, scope: "sweep" });
}

const CHAIN_DAMAGE = {
  "empty": `truncate -s 0 ${CHAIN}/chain.json`,
  "of the wrong shape": `echo '{"schema": 1}' | tee ${CHAIN}/chain.json`,
  "empty, as are its stored objects": `truncate -s 0 ${CHAIN}/chain.json; chmod -R u+w ${CHAIN}/store
    truncate -s 0 ${CHAIN}/store/objects/??/*`,
};
for (const [name, damage] of Object.entries(CHAIN_DAMAGE)) {
  scenario(`a chain that is ${name} is rebuilt from its snapshots`, async (box) => {
    const work = await reworked(box.repo());
    await work.do(damage, COMMIT_ALL);
    assert.deepEqual(await work.counts(), [REWORKED]);
    assert.equal(work.warnings.length, 1);
    const [, kept] = /is not a chain: .* set aside as (\S+), and the chain was rebuilt/.exec(work.warnings[0]);
    assert.ok(Deno.statSync(kept).isFile);
  });
}

scenario("after a rebuild, an edit that no snapshot saw is nobody's, even before the first commit", async (box) => {
  const work = await reworked(box.repo({}));
  await work.do(CHAIN_DAMAGE.empty, "echo who >> a.txt", COMMIT_ALL);
  assert.deepEqual(await work.counts(), [{ ...REWORKED, review: "+1 -1", unknown: "+1 -0" }]);
});

scenario("a rebuilt chain still follows up the latest records", async (box) => {
  const work = await reworked(box.repo());
  await work.do(COMMIT_ALL, CHAIN_DAMAGE.empty);
  await work.send("SessionStart");
  await work.do("sed -i s/1/one/ a.txt", COMMIT_ALL);
  assert.deepEqual(await work.counts(), [{ ...REWORKED, follow_up: "+1 -1" }]);
});

scenario("snapshots from before a record never replace it", async (box) => {
  const work = await reworked(box.repo());
  const snapshots = work.repo.git("for-each-ref", "--format=%(refname) %(objectname)", "refs/rereview");
  await work.do("echo mine >> a.txt", COMMIT_ALL);
  const before = await work.records();
  await work.do(`git update-ref ${snapshots}`, CHAIN_DAMAGE.empty);
  await work.prompt("Next");
  assert.match(work.warnings[0], /starts again from here/);
  assert.deepEqual(await work.records(), before);
});

const emptyCommit = (suffix) =>
  `file=.git/objects/$(git rev-parse $(cat .git/refs/rereview/*)${suffix} | sed 's|..|&/|'); rm -f $file; touch $file`;
const SNAPSHOT_DAMAGE = {
  "ref is empty": "truncate -s 0 .git/refs/rereview/*",
  "commit is empty": emptyCommit(""),
  "commit has an empty parent": emptyCommit("~"),
};
for (const [name, damage] of Object.entries(SNAPSHOT_DAMAGE)) {
  scenario(`a damaged chain whose snapshot ${name} starts again`, async (box) => {
    const work = await reworked(box.repo());
    await work.do(CHAIN_DAMAGE.empty, damage);
    await work.turn("Write", "seq 5 > b.txt");
    await work.do(COMMIT_ALL);
    assert.match(work.warnings.join(), /starts again from here/);
    assert.deepEqual(await work.counts(), [{ agent: "+5 -0" }]);
  });
}

scenario("an empty snapshot ref is written again from the chain", async (box) => {
  const work = await reworked(box.repo());
  await work.do(SNAPSHOT_DAMAGE["ref is empty"]);
  await work.turn("More", "echo 9 >> a.txt");
  assert.equal(work.repo.sh("git rev-list --count HEAD..$(cat .git/refs/rereview/*)"), "3");
  await work.do(SNAPSHOT_DAMAGE["ref is empty"], COMMIT_ALL);
  assert.deepEqual(await work.counts(), [{ agent: "+3 -0", review: "+1 -1", directed: "+1 -1" }]);
});

scenario("a sweep rebuilds a damaged chain, and settles the commit that it missed", async (box) => {
  const work = await reworked(box.repo());
  work.repo.sh(`${COMMIT_ALL}; ${CHAIN_DAMAGE.empty}`);
  assert.match((await sweep(work)).warnings.join(), /was rebuilt/);
  assert.deepEqual(await work.counts(), [REWORKED]);
});

scenario("a sweep sets aside a damaged chain whose worktree it cannot tell, and warns once", async (box) => {
  const work = await reworked(box.repo());
  await work.do(`${CHAIN_DAMAGE.empty}; truncate -s 0 ${CHAIN}/worktree.json`);
  assert.match((await sweep(work)).warnings.join(), /set aside as .* starts again at the next prompt/);
  await work.turn("Write", "seq 5 > b.txt");
  await work.do(COMMIT_ALL);
  assert.deepEqual(await work.counts(), [{ agent: "+5 -0" }]);
});

scenario("a chain or a record from a later release is left as it is", async (box) => {
  const work = await reworked(box.repo());
  await work.do(COMMIT_ALL, `echo '{"schema": 2}' | tee ${CHAIN}/chain.json ~/.rereview/records/*/*/meta.json`);
  await assert.rejects(work.prompt("Next"), /newer than this release/);
  const { warnings } = await sweep(work);
  readRows(allRecordFolders(work.home), {}, { warnings, repairIn: work.home });
  assert.deepEqual(warnings.map((warning) => warning.endsWith("Upgrade rereview")), [true, true]);
  assert.equal(work.repo.sh("find ~/.rereview -name '.damaged-*'"), "");
});

scenario("a damaged record is set aside, and a damaged analysis is due again, but only in one's own home", (box) => {
  const home = `${box.home}/.rereview`;
  writeDemoRecords(home, 12);
  const read = (repairIn) => {
    const warnings = [];
    const rows = readRows(allRecordFolders(home), {}, { warnings, repairIn });
    const pending = rows.filter(({ analysis }) => analysis === "pending");
    return { rows, warnings, summary: [rows.length, pending.length, warnings.length] };
  };
  const [first, second, third] = read().rows.filter(({ analysis }) => analysis === "done");
  Deno.writeTextFileSync(`${first.folder}/meta.json`, "");
  Deno.removeSync(`${second.folder}/meta.json`);
  Deno.writeTextFileSync(`${third.folder}/analysis.json`, "{");
  assert.deepEqual(read(undefined).summary, [10, 1, 3]);
  assert.deepEqual(read(`${box.folder}/another-home`).summary, [10, 1, 3]);
  const { summary, warnings } = read(home);
  assert.deepEqual(summary, [10, 1, 3]);
  const [, kept] = /set aside as (\S+)\. /.exec(warnings[0]);
  assert.match(Deno.readTextFileSync(`${kept}/review.patch`), /^diff --git/);
  assert.deepEqual(read(home).summary, [10, 1, 0]);
});

scenario("a damaged report mark or list of proposals is made again", async (box) => {
  const here = box.at("home").write({ "reports/previous.json": "{" });
  const warnings = [];
  assert.equal(readReportMark(box.home, warnings), "");
  assert.match(warnings.join(), /starts from the first record/);

  await storeProposals(box.home, "/repo/.git", []);
  here.sh("truncate -s 0 rules/*");
  await assert.rejects(readProposals(box.home, "/repo/.git"), { hint: "rereview rules suggest" });
  await storeProposals(box.home, "/repo/.git", []);
  assert.deepEqual(await readProposals(box.home, "/repo/.git"), []);
});
