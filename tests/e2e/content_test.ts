// Content that needs the real process: any bytes in its output, a large stream, and another user.
// tests/snapshot/content_test.ts has the other cases.

import assert from "node:assert/strict";
import { numbered, outcomes, scenario } from "../support/sandbox.ts";
const entry = (snapshot, path) => Object.values(snapshot.entries).flat().find((found) => found.path === path);

/** The snapshot's ids must be those of the commit that follows. */
function assertIdsSurviveCommit(repo) {
  const before = repo.snapshot();
  repo.commit();
  const after = repo.snapshot();
  assert.ok(before.file_count > 0);
  assert.equal(after.snapshot_id, before.snapshot_id);
  return before;
}

scenario("any file name survives hostile git settings and a call from a subfolder", (box) => {
  const names = [
    "sp ace.txt",
    'quo"te.txt',
    "tab\t.txt",
    "new\nline.txt",
    "日本語.txt",
    "-dash",
    "back\\slash",
    "*",
    ":(top)x",
    "__proto__",
  ];
  const repo = box.repo({ "sub/keep": "x\n", ...Object.fromEntries(names.map((name) => [name, "old\n"])) });
  repo.write(Object.fromEntries(names.map((name) => [name, "old\nnew\n"]))).sh("echo new > \"$(printf 'caf\\351')\"");
  const plain = repo.snapshot();
  const patch = repo.expect(0, "diff").stdout;
  assert.deepEqual(plain.must_reload, [...names, "caf\udce9"].sort());

  const settings =
    "diff.mnemonicPrefix=true diff.noprefix=true diff.relative=true diff.external=false diff.context=0 color.ui=always " +
    "core.quotePath=true status.showUntrackedFiles=no status.relativePaths=true diff.renames=false core.abbrev=4 core.fsmonitor=false " +
    "index.version=4 core.bigFileThreshold=1 diff.algorithm=patience";
  for (const setting of settings.split(" ")) repo.git("config", "--global", ...setting.split("="));
  repo.write({ ".git/info/attributes": "* -diff\n" });
  const below = repo.sub("sub").with({ env: { GIT_DIFF_OPTS: "-u0", REREVIEW_HOME: `${box.folder}/fresh` } });
  assert.deepEqual(below.snapshot().entries, plain.entries);
  assert.equal(below.expect(0, "diff").stdout, patch);
  assertIdsSurviveCommit(repo);
});

scenario("a large diff is whole, and a nested repository and a huge file are named", (box) => {
  const repo = box.repo().write({ "big.txt": numbered(400_000, "some text"), "nested/file": "x\n" });
  repo.sh("git init -q nested; yes 'one line' | head -c 34000000 > huge.txt");
  const first = repo.snapshot();
  assert.deepEqual(first.must_reload, ["big.txt", "huge.txt", "nested"]);
  assert.equal(entry(first, "huge.txt").content_hash, `gitblob:${repo.git("hash-object", "huge.txt")}`);
  assert.match(first.warnings.join(), /huge\.txt is hashed, but its lines are not compared/);
  const { stdout, stderr } = repo.expect(0, "diff");
  assert.ok(stdout.endsWith("+some text 400000\n"));
  assert.match(stderr, /huge\.txt changed, but is left out[^]*nested changed, but is left out/);
  repo.sh("printf X | dd of=huge.txt bs=1 seek=17000000 conv=notrunc 2>/dev/null");
  assert.deepEqual(repo.snapshot().changed_since_last_pass, ["huge.txt"]);
});

scenario("what cannot be read is named, and gives no verdict", (box) => {
  const repo = box.repo({ "tracked": "1\n", "pipe": "1\n" }).write({
    "tracked": "22\n",
    "new": "1\n",
    "closed/file": "1\n",
    "fine": "1\n",
  });
  repo.sh("rm pipe; mkfifo pipe");
  const user = repo.asOrdinaryUser();
  repo.sh("chmod 000 tracked new closed");
  try {
    const snapshot = user.snapshot();
    assert.deepEqual(snapshot.must_reload, ["closed", "fine", "new", "pipe", "tracked"]);
    assert.deepEqual(snapshot.warnings.map((warning) => warning.split(" cannot be read")[0]), [
      "closed",
      "new",
      "pipe",
      "tracked",
    ]);
    assert.equal(outcomes(user.gate(4)).secrets, "errored");
  } finally {
    repo.sh("chmod 700 closed");
  }
});

scenario("git's work depends on neither the number of changed files nor ignored ones", (box) => {
  const repo = box.repo({ ".gitignore": "ignored/\n" });
  const gitCalls = (home) => {
    repo.with({ env: { REREVIEW_HOME: `${box.folder}/${home}`, GIT_TRACE2: `${box.folder}/${home}.log` } }).snapshot();
    return repo.read(`../${home}.log`).match(/ cmd_name /g).length;
  };
  repo.write({ "one": "1\n" });
  const few = gitCalls("few");
  for (let index = 0; index < 300; index++) repo.write({ [`many/${index}`]: `${index}\n`, [`ignored/${index}`]: "x" });
  assert.equal(gitCalls("many"), few);
  // Had anything entered the ignored folder, it would be reported as unreadable.
  const user = repo.asOrdinaryUser();
  repo.sh("chmod 000 ignored");
  const { warnings, file_count } = user.snapshot();
  repo.sh("chmod 700 ignored");
  assert.deepEqual([warnings, file_count], [[], 301]);
});
