import assert from "node:assert/strict";
import { numbered, outcomes, scenario } from "../support/sandbox.ts";

const listed = (snapshot, scope) => snapshot.entries[scope].map(({ status, path }) => `${status} ${path}`);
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

scenario("the four scopes are kept apart, with line ranges", (box) => {
  const repo = box.repo({ "a.txt": numbered(20) });
  repo.git("switch", "-qc", "feature");
  repo.commit({ "a.txt": numbered(21) });
  repo.write({ "a.txt": numbered(22) }).git("add", ".");
  const snapshot = repo.write({ "a.txt": `top\n${numbered(22)}`, "dir/new.txt": "one\ntwo\n" }).snapshot();
  const ranges = (scope) =>
    snapshot.entries[scope].map((found) => [found.path, found.changed_lines, found.diff_context_lines]);
  assert.deepEqual(ranges("merge_base_to_head"), [["a.txt", [[21, 21]], [[18, 21]]]]);
  assert.deepEqual(ranges("staged"), [["a.txt", [[22, 22]], [[19, 22]]]]);
  assert.deepEqual(ranges("unstaged"), [["a.txt", [[1, 1]], [[1, 4]]]]);
  assert.deepEqual(ranges("untracked"), [["dir/new.txt", [[1, 2]], [[1, 2]]]]);
  assert.deepEqual([snapshot.base, snapshot.commit_count, snapshot.file_count], [repo.git("rev-parse", "main"), 1, 2]);
  assert.deepEqual(repo.snapshot().entries, snapshot.entries, "remembered ranges equal fresh ones");
});

scenario("renames, modes, links, type changes, binaries and intent-to-add", (box) => {
  const repo = box.repo({ "old.txt": numbered(30), "run.sh": "true\n", "link": "text\n", "folder": "a file\n" });
  repo.sh(
    "git mv old.txt new.txt; echo more >> new.txt; git add new.txt; chmod +x run.sh; rm link folder; ln -s /nowhere link",
  );
  repo.write({ "folder/inside": "x\n", "image.bin": new Uint8Array([0, 1, 2]), "later.txt": "later\n" }).git(
    "add",
    "-N",
    "later.txt",
  );
  const snapshot = assertIdsSurviveCommit(repo);
  assert.match(listed(snapshot, "staged").join(), /^R09\d new\.txt$/);
  assert.deepEqual([entry(snapshot, "new.txt").old_path, entry(snapshot, "new.txt").changed_lines], ["old.txt", [[
    31,
    31,
  ]]]);
  assert.deepEqual(listed(snapshot, "unstaged"), ["D folder", "A later.txt", "T link", "M run.sh"]);
  assert.deepEqual([entry(snapshot, "link").symlink, entry(snapshot, "image.bin").binary], [true, true]);
  assert.ok(snapshot.must_reload.includes("old.txt"));
});

scenario("any file name survives hostile git settings and a call from a subfolder (pitfall 31)", (box) => {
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

scenario("line ends and modes get the ids that a commit gives", (box) => {
  const repo = box.repo({ "committed-crlf.txt": "a\r\nb\r\n", "lf.txt": "a\nb\n", "same.txt": "a\n", "tool": "x\n" });
  repo.sh("git config core.autocrlf true; git config core.fileMode false; chmod +x tool");
  repo.write({
    "committed-crlf.txt": "a\r\nb\r\nc\r\n",
    "lf.txt": "a\r\nb\r\nc\r\n",
    "same.txt": "a\r\n",
    "new.txt": "n\r\n",
  });
  const snapshot = assertIdsSurviveCommit(repo);
  assert.deepEqual(snapshot.must_reload, ["committed-crlf.txt", "lf.txt", "new.txt"]);
  assert.deepEqual(snapshot.entries.unstaged.map((found) => found.changed_lines), [[[3, 3]], [[3, 3]]]);
});

scenario("LFS files get their pointer without the filter, and other filters run once (pitfall 18)", (box) => {
  const repo = box.repo({ ".gitattributes": "*.bin filter=lfs\n*.up filter=upper\n" });
  box.tool(
    "fake-lfs",
    `echo lfs >> ${box.folder}/calls; cat > ${box.folder}/in
printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\nsize %s\\n' $(sha256sum < ${box.folder}/in | cut -c1-64) $(wc -c < ${box.folder}/in)`,
  );
  repo.sh(
    `git config filter.lfs.clean fake-lfs; git config filter.upper.clean 'echo upper >> ${box.folder}/calls; tr a-z A-Z'`,
  );
  repo.commit({ "model.bin": "weights 1" });
  repo.write({
    "model.bin": "weights 2",
    "new.bin": "more",
    "shout.up": "hello\n",
    "../calls": "",
    ".git/index.lock": "",
  });
  assert.equal(new Set(Array.from({ length: 10 }, () => repo.snapshot().snapshot_id)).size, 1);
  assert.equal(repo.read("../calls"), "upper\n");
  assert.match(repo.expect(0, "diff").stdout, /^\+HELLO$/m);
  assertIdsSurviveCommit(repo.write({ ".git/index.lock": null }));
});

scenario("edits that the index hides are seen", (box) => {
  const repo = box.repo({ "assumed": "1\n", "skipped": "1\n", "quiet": "1\n", "racy": "1\n" });
  repo.sh(
    "git update-index --assume-unchanged assumed quiet; git update-index --skip-worktree skipped; git update-index --split-index",
  );
  assert.deepEqual(repo.write({ assumed: "2\n", skipped: "2\n", racy: "2\n" }).snapshot().must_reload, [
    "assumed",
    "racy",
    "skipped",
  ]);
});

scenario("a remembered hash does not outlive a same-size edit with its time put back", (box) => {
  const repo = box.repo({ "a.txt": "1\n", "b.txt": "1\n" }).write({ "a.txt": "2\n" });
  repo.sh("sleep 2.1");
  repo.snapshot();
  repo.sh(
    "touch -r a.txt ../stamp; echo 3 > a.txt; touch -r ../stamp a.txt; git update-index --assume-unchanged b.txt; echo 2 > b.txt; sleep 2.1",
  );
  assert.deepEqual(repo.snapshot().changed_since_last_pass, ["a.txt", "b.txt"]);
});

scenario("a sparse checkout's absent files are not deletions", (box) => {
  const repo = box.repo({ "in/a": "1\n", "out/b": "1\n", "out/c": "1\n" });
  repo.git("sparse-checkout", "set", "--cone", "--sparse-index", "in");
  assert.deepEqual(repo.write({ "in/a": "2\n" }).snapshot().must_reload, ["in/a"]);
  assert.deepEqual(repo.write({ "out/b": "2\n" }).snapshot().must_reload, ["in/a", "out/b"]);
});

for (const flag of ["--assume-unchanged", "--skip-worktree"]) {
  scenario(`a submodule marked ${flag} is read all the same`, (box) => {
    const library = box.repo({ "lib.txt": "1\n" }, "library");
    const repo = box.repo();
    repo.git("submodule", "add", "-q", library.root, "vendor");
    repo.commit();
    repo.git("update-index", flag, "vendor");
    const after = (script) => {
      repo.sh(script);
      return listed(repo.snapshot(), "unstaged");
    };
    assert.deepEqual(after("true"), []);
    assert.deepEqual(after("echo 2 > vendor/lib.txt"), ["M vendor"]);
    assert.deepEqual(after("git -C vendor commit -qam Two"), ["M vendor"]);
    assert.deepEqual(after("rm -rf vendor"), ["D vendor"]);
    assert.deepEqual(after("echo file > vendor"), ["T vendor"]);
    assert.deepEqual(after("rm vendor; mkdir vendor"), []);
  });
}

scenario("work inside a submodule changes the snapshot, and is named (pitfall 10)", (box) => {
  const library = box.repo({ "lib.txt": "1\n" }, "library");
  const repo = box.repo();
  repo.git("submodule", "add", "-q", library.root, "vendor");
  repo.commit();
  repo.sh("git config diff.ignoreSubmodules all; git config submodule.vendor.ignore all");
  const ids = [repo.snapshot().snapshot_id];
  for (const files of [{ "vendor/extra": "x\n" }, { "vendor/lib.txt": "2\n" }, { "vendor/lib.txt": "3\n" }]) {
    const snapshot = repo.write(files).snapshot();
    assert.deepEqual(snapshot.changed_since_last_pass, ["vendor"]);
    assert.match(snapshot.warnings.join(), /vendor is a repository of its own with uncommitted changes \(extra/);
    ids.push(snapshot.snapshot_id);
  }
  assert.equal(new Set(ids).size, 4);
  assert.equal(outcomes(repo.gate(0)).secrets, "warned");
  const moved = repo.sub("vendor").commit();
  assert.match(repo.expect(0, "diff").stdout, new RegExp(`^\\+Subproject commit ${moved}`, "m"));
});

scenario("a large diff is whole, and a nested repository and a huge file are named (pitfall 14)", (box) => {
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

scenario("a conflict in progress is reported, and fails the built-in gate", (box) => {
  const repo = box.repo({ "a.js": "base\n" });
  repo.commit({ "a.js": "theirs\n", "their-file": "x\n" });
  repo.git("switch", "-qc", "feature", "HEAD~");
  repo.commit({ "a.js": "ours\n" });
  repo.exec(["git", "merge", "main"]);
  const snapshot = repo.snapshot();
  assert.deepEqual([listed(snapshot, "unstaged"), snapshot.must_reload], [["U a.js"], ["a.js"]]);
  assert.deepEqual(repo.gate(1).diagnostics.map(({ rule }) => rule), [
    "unmerged",
    "conflict-marker",
    "conflict-marker",
    "conflict-marker",
  ]);
});

scenario("an unborn HEAD, in either object format", (box) => {
  for (const format of ["sha1", "sha256"]) {
    box.at(".").git("init", "-q", `--object-format=${format}`, format);
    const repo = box.at(format).write({ staged: "1\n", loose: "1\n" });
    repo.git("add", "staged");
    const snapshot = assertIdsSurviveCommit(repo);
    assert.deepEqual([snapshot.base, listed(snapshot, "staged"), listed(snapshot, "untracked")], [null, ["A staged"], [
      "? loose",
    ]]);
    assert.match(repo.expect(0, "diff").stdout, /^\+\+\+ b\/loose$/m);
  }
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

scenario("git's work depends on neither the number of changed files nor ignored ones (pitfall 15)", (box) => {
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
