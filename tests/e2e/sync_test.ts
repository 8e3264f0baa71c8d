// Records that travel through a bare remote, between clones that each have a home of their own.

import assert from "node:assert/strict";
import { withoutQuotations } from "../../lib/track/sync/quotations.ts";
import { inProcess, inProcessScenario } from "../support/in_process.ts";
import { InProcessSession } from "../support/in_process_session.ts";
import { Folder, numbered } from "../support/sandbox.ts";

const REFS = "refs/rereview-team";
const STRANGER = `${REFS}/0123456789abcdef`;

function team(box) {
  box.env.REREVIEW_NO_AI = "true";
  const first = box.repo({ "README.md": "# Shop\n" }, "first");
  first.commit({ "b.js": "b\n" });
  const origin = box.clone(first, "origin.git", "--bare");
  const member = (name, ...options) =>
    box.clone(origin, name, ...options).with({ env: { REREVIEW_HOME: `${box.folder}/homes/${name}` } });
  return { origin, member };
}

/** An agent writes ten lines, and a person corrects one. */
async function work(repo, file) {
  await repo.expect(0, "enable");
  await new InProcessSession(repo).turn("a private prompt", { [file]: numbered(10, "secret source") });
  repo.sh(`sed -i '1s/secret source/console.log(mended)/' ${file}; git add ${file}; git commit -qm 'Private subject'`);
}

const reportOf = (repo, ...flags) => repo.json(0, "report", "--all", ...flags);
const totalsOf = async (repo, ...flags) => {
  const { corrections } = await reportOf(repo, ...flags);
  return [corrections.written, corrections.corrected];
};
const refsOf = (origin) => origin.git("for-each-ref", "--format=%(refname)", REFS).split("\n").filter(Boolean);

function putOnRemote(origin, ref, text, name = "records.jsonl") {
  origin.write({ "../lines": text }).sh(`
    tree=$(printf '100644 blob %s\\t${name}\\n' $(git hash-object -w ../lines) | git mktree)
    git update-ref ${ref} $(git commit-tree -m Records $tree)`);
}

async function analyse(repo, summary) {
  const { records } = await reportOf(repo, "--repo", repo.root);
  for (const { folder, reworked_files: [[file]] } of records.filter(({ folder }) => folder)) {
    const texts = { summary, evidence: "secret source 1", root_cause: "a private prompt" };
    const change = { file, category: "convention", avoidable_by: "claude_md", attribution: "hand_edit", lines: 2 };
    const analysis = { schema: 1, status: "done", error: null, truncated: [], calls: [] };
    Deno.writeTextFileSync(
      `${folder}/analysis.json`,
      JSON.stringify({ ...analysis, changes: [{ ...change, ...texts }] }),
    );
  }
}

inProcessScenario(
  "what leaves is what --dry-run showed, and holds no prompt, source, secret or local path",
  async (box) => {
    const { origin, member } = team(box);
    const ann = member("ann");
    await work(ann, "a.js");
    const token = `ghp_${"a1B2".repeat(9)}`;
    await analyse(ann, `Wrote secret source 1 in ${ann.root}/a.js, after a private prompt, with ${token}`);
    assert.deepEqual((await ann.json(0, "sync", "--dry-run")).records, []);
    assert.equal((await ann.json(0, "sync")).sharing, false);
    const shown = (await ann.expect(0, "sync", "--share", "--dry-run")).stdout;
    assert.deepEqual([refsOf(origin), (await ann.json(0, "sync")).sharing], [[], false]);

    const { ref } = await ann.json(0, "sync", "--share");
    assert.equal(origin.git("show", `${ref}:records.jsonl`), shown.split("\n")[0]);
    assert.equal(JSON.parse(shown.split("\n")[0]).changes[0].summary, "Wrote […] in a.js, after […], with [REDACTED]");
    const everything = origin.sh("git cat-file --batch-all-objects --batch");
    for (const text of ["private prompt", "secret source", "mended", "Private subject", box.folder, token]) {
      assert.ok(!everything.includes(text), text);
    }
    assert.equal(ann.git("for-each-ref", "refs/rereview-fetched", REFS), "");
  },
);

inProcessScenario("sharing is remembered for one remote, and --no-share takes the records back", async (box) => {
  const { origin, member } = team(box);
  const [ann, bob] = [member("ann"), member("bob")];
  await work(ann, "a.js");
  const { ref } = await ann.json(0, "sync", "--share");
  await bob.expect(0, "sync");
  assert.equal((await bob.json(0, "report")).records.length, 1);
  const before = origin.git("rev-parse", ref);
  await ann.expect(0, "sync");
  assert.equal(origin.git("rev-parse", ref), before);

  // The record is older than Bob's next report, and must still be in the one after it has arrived.
  await work(ann, "c.js");
  assert.equal((await ann.json(0, "sync")).shared, 2);
  assert.equal((await bob.json(0, "report")).records.length, 0);
  assert.deepEqual((await bob.json(0, "sync")).fetched, { clones: 1, records: 2, new: 1 });
  assert.equal((await bob.json(0, "report")).records.length, 1);
  assert.deepEqual(await totalsOf(bob, "--repo", bob.root), [20, 2]);
  const files = (await reportOf(bob)).totals.corrected_files.map(({ file, lines }) => `${file} ${lines}`);
  assert.deepEqual(files.sort(), ["a.js 1", "c.js 1"]);

  const fork = box.clone(origin, "fork.git", "--bare");
  ann.git("remote", "add", "fork", fork.root);
  assert.equal((await ann.json(0, "sync", "--remote", "fork")).sharing, false);
  const url = ann.git("remote", "get-url", "origin");
  ann.git("remote", "set-url", "origin", fork.root);
  assert.match((await ann.json(0, "sync", "--remote", "origin")).warnings[0], /another URL/);
  assert.deepEqual(refsOf(fork), []);
  ann.git("remote", "set-url", "origin", `${box.folder}/gone.git`);
  assert.match((await ann.expect(4, "sync")).stderr, /remote repository\.; Please/);
  ann.git("remote", "set-url", "origin", url);
  assert.equal((await ann.json(0, "sync", "--no-share", "--remote", "origin")).withdrawn, true);
  await ann.expect(0, "sync");
  await bob.expect(0, "sync");
  assert.deepEqual([refsOf(origin), await totalsOf(bob), await totalsOf(ann)], [[], [0, 0], [20, 2]]);
});

inProcessScenario("people who share at once lose nothing, and the rules then cover them all", async (box) => {
  const { origin, member } = team(box);
  const people = ["ann", "bob", "cy"].map((name) => member(name));
  for (const [index, person] of people.entries()) {
    await work(person, `${index}.js`);
    await analyse(person, "Does not use the logger");
  }
  const [ann] = people;
  const started = [...people, ann].map(({ root, options }) => new Folder(box, root, options).spawn("sync", "--share"));
  for (const child of started) assert.equal((await child.output()).code, 0);
  assert.equal(refsOf(origin).length, 3);

  for (const reader of [member("shallow", "--depth=1"), ann]) {
    await reader.expect(0, "sync");
    assert.deepEqual(await totalsOf(reader, "--repo", reader.root), [30, 3]);
    const [proposal] = (await reader.json(0, "rules", "suggest")).proposals;
    assert.equal(proposal.count, 3);
    await reader.expect(0, "rules", "adopt", proposal.id);
    const [rule] = (await reader.json(0, "rules", "list")).rules;
    assert.deepEqual(rule.before, { commits: 3, occurrences: 3 });
  }
  origin.git("config", "uploadpack.allowFilter", "true");
  assert.equal((await member("partial", "--filter=blob:none").json(0, "sync")).fetched.records, 3);
});

inProcessScenario("a fetched record that cannot be true is left out, and none replaces the user's own", async (box) => {
  const { origin, member } = team(box);
  const ann = member("ann");
  await work(ann, "a.js");
  await analyse(ann, "Does not use the logger");
  const [own] = (await ann.json(0, "sync", "--share", "--dry-run")).records;
  const other = { ...own, id: "other", commit: "1".repeat(40) };
  const withCounts = (counts) => ({ ...other, corrections: { ...own.corrections, ...counts } });
  const impossible = [
    withCounts({ corrected: 11, before_commit: 11 }),
    withCounts({ thrown_away: 1 }),
    withCounts({ written: 1e300 }),
    withCounts({ unknown: -1 }),
    { ...other, writers: [...own.writers, ...own.writers] },
    { ...other, updated_at: "2999-01-01T00:00:00.000Z" },
    { ...other, committed_at: "2020-13-45T00:00:00.000Z" },
    { ...other, id: "../escape" },
    { ...other, commit: "--help" },
    { ...other, reworked_files: [["../outside", 1]] },
    { ...other, person: "x".repeat(501) },
    { ...other, padding: "x".repeat(1_000_000) },
    { ...other, schema: 2 },
    null,
  ];
  const later = new Date(Date.now() + 60_000).toISOString();
  const overwriting = { ...withCounts({ written: 999 }), commit: own.commit, updated_at: later };
  const summary = "Red \x1b[31m\n# Heading <script>alert(1)</script>";
  const dressed = { ...other, folder: "/", root: "/", changes: [{ ...own.changes[0], summary }] };
  const lines = ["{ cut", ...[...impossible, overwriting, dressed].map((record) => JSON.stringify(record))];
  putOnRemote(origin, STRANGER, lines.join("\r\n"));
  putOnRemote(origin, `${REFS}/1111111111111111`, "", "other.txt");
  putOnRemote(origin, `${REFS}/2222222222222222`, "junk\n".repeat(5000));
  putOnRemote(origin, `${REFS}/some/name`, lines.at(-1));

  for (const _ of ["first", "again"]) {
    const { warnings, fetched } = await ann.json(0, "sync");
    assert.equal(fetched.records, 2);
    const expected = [/Left out 1 ref/, /holds no records/, /1000 lines, and all that follow/, /Left out 15 lines/];
    assert.deepEqual(warnings.map((warning, index) => expected[index].test(warning)), [true, true, true, true]);
  }
  const { records, corrections } = await reportOf(ann, "--out", "page.html");
  assert.equal(corrections.written, 20);
  const { folder, root, changes } = records.find(({ id }) => id === "other");
  assert.deepEqual([folder, root], ["", ann.root]);
  assert.equal(changes[0].summary, "Red  [31m # Heading <script>alert(1)</script>");
  assert.ok(!ann.read("page.html").includes("<script>alert"));
});

inProcessScenario("a ref over the size limit is not read, and the records that came before it stay", async (box) => {
  const { origin, member } = team(box);
  const [ann, bob] = [member("ann"), member("bob")];
  await work(ann, "a.js");
  const { ref } = await ann.json(0, "sync", "--share");
  await bob.expect(0, "sync");
  putOnRemote(origin, ref, " ".repeat(128 * 2 ** 20 + 1));
  assert.match((await bob.json(0, "sync")).warnings[0], /limit is 128 MiB/);
  assert.deepEqual(await totalsOf(bob), [10, 1]);
});

inProcessScenario("sync mends a deleted ref and a damaged copy, and overwrites nobody's records", async (box) => {
  const { origin, member } = team(box);
  const [ann, bob] = [member("ann"), member("bob")];
  await work(ann, "a.js");
  const { ref } = await ann.json(0, "sync", "--share");
  origin.git("update-ref", "-d", ref);
  assert.deepEqual([(await ann.json(0, "sync")).ref], refsOf(origin));

  const own = JSON.parse(origin.git("show", `${ref}:records.jsonl`));
  putOnRemote(origin, ref, JSON.stringify({ ...own, id: "other", commit: "1".repeat(40) }));
  assert.match((await ann.json(0, "sync")).warnings[0], /Someone else has written/);
  await bob.expect(0, "sync");
  assert.deepEqual([await totalsOf(ann), await totalsOf(bob)], [[20, 2], [20, 2]]);

  bob.sh("for file in $REREVIEW_HOME/team/*/*.jsonl; do echo cut >$file; done");
  assert.match((await reportOf(bob)).warnings[0], /damaged.*rereview sync/);
  await bob.expect(0, "sync");
  assert.deepEqual(await totalsOf(bob), [20, 2]);
});

inProcessScenario("a remote that is missing, gone or refuses the push is named, with a way out", async (box) => {
  const { origin, member } = team(box);
  assert.match((await box.at("first").expect(2, "sync")).stderr, /git remote add/);
  const [ann, bob] = [member("ann"), member("bob")];
  assert.match((await ann.expect(2, "sync", "--remote", "orign")).stderr, /origin/);
  await work(ann, "a.js");
  await ann.expect(0, "sync", "--share");
  origin.write({ "hooks/pre-receive": "#!/bin/sh\necho Read only\nexit 1\n" }).sh("chmod +x hooks/pre-receive");
  assert.match((await bob.expect(4, "sync", "--share")).stderr, /Read only[^]*--no-share/);
  assert.deepEqual(await totalsOf(bob), [10, 1]);
  await bob.expect(0, "sync", "--no-share");
  bob.git("remote", "set-url", "origin", `${box.folder}/gone`);
  assert.match((await bob.expect(4, "sync")).stderr, /Cannot sync with origin/);
  assert.deepEqual(await totalsOf(bob), [10, 1]);
});

inProcessScenario("a repository is known by its history, whatever its folder is called", async (box) => {
  const { member } = team(box);
  const [ann, bob] = [member("shop"), member("other-name")];
  const inHomeOf = (repo, { options }) => inProcess(repo).with(options);
  const namesake = inHomeOf(box.repo({ "z.js": "z\n" }, "elsewhere/shop"), bob);
  for (const [index, repo] of [ann, bob, namesake].entries()) await work(repo, `${index}.js`);
  await reportOf(bob);
  // Holding another project's commits does not make it this one.
  ann.git("fetch", "-q", namesake.root, "HEAD");
  const from = ["--from", `${box.folder}/homes/other-name`];
  assert.deepEqual(await totalsOf(ann, "--repo", ann.root, ...from), [20, 2]);
  assert.deepEqual((await reportOf(ann, ...from)).records.map(({ repo }) => repo).sort(), ["shop", "shop", "shop (2)"]);

  ann.sh("echo more >>b.js; git commit -qam More; git push -q");
  const shallow = member("shallow", "--depth=1");
  const cut = await reportOf(shallow, "--repo", shallow.root, ...from);
  assert.deepEqual([cut.records, /git fetch --unshallow/.test(cut.warnings[0])], [[], true]);
  shallow.git("fetch", "-q", "--unshallow");
  assert.deepEqual(await totalsOf(shallow, "--repo", shallow.root, ...from), [10, 1]);

  Deno.renameSync(bob.root, `${box.folder}/moved`);
  assert.deepEqual(await totalsOf(inHomeOf(box.at("moved"), bob), "--repo", `${box.folder}/moved`), [10, 1]);
});

Deno.test("a summary loses what it repeats of prompts and source, and keeps its names", () => {
  const privateText =
    "+  const total = price * rate + fee;\nPlease use our own logger for the Acme deal\n请使用我们的日志工具";
  const cases = {
    "Uses `console.log()` and not the logger": "Uses `console.log()` and not the logger",
    "Was told to use our own logger for the Acme deal, twice": "Was told to […], twice",
    "Wrote CONST total=price*rate again": "Wrote […] again",
    "Has `x = 1`, \"a word\" and 'another', but isn't the user's": "Has […], […] and […], but isn't the user's",
    "没有使用我们的日志": "没有[…]",
  };
  assert.deepEqual(withoutQuotations(Object.keys(cases), privateText), Object.values(cases));
});
