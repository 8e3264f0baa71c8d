// A snapshot must hold what a commit would, whatever git is told to hide, filter or convert.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { numbered, outcomes } from "../support/sandbox.ts";

const listed = (snapshot, scope) => snapshot.entries[scope].map(({ status, path }) => `${status} ${path}`);
const entry = (snapshot, path) => Object.values(snapshot.entries).flat().find((found) => found.path === path);

/** The snapshot's ids must be those of the commit that follows. */
async function assertIdsSurviveCommit(repo) {
  const before = await repo.snapshot();
  repo.commit();
  const after = await repo.snapshot();
  assert.ok(before.file_count > 0);
  assert.equal(after.snapshot_id, before.snapshot_id);
  return before;
}

inProcessScenario("the four scopes are kept apart, with line ranges", async (box) => {
  const repo = box.repo({ "a.txt": numbered(20) });
  repo.git("switch", "-qc", "feature");
  repo.commit({ "a.txt": numbered(21) });
  repo.write({ "a.txt": numbered(22) }).git("add", ".");
  const snapshot = await repo.write({ "a.txt": `top\n${numbered(22)}`, "dir/new.txt": "one\ntwo\n" }).snapshot();
  const ranges = (scope) =>
    snapshot.entries[scope].map((found) => [found.path, found.changed_lines, found.diff_context_lines]);
  assert.deepEqual(ranges("merge_base_to_head"), [["a.txt", [[21, 21]], [[18, 21]]]]);
  assert.deepEqual(ranges("staged"), [["a.txt", [[22, 22]], [[19, 22]]]]);
  assert.deepEqual(ranges("unstaged"), [["a.txt", [[1, 1]], [[1, 4]]]]);
  assert.deepEqual(ranges("untracked"), [["dir/new.txt", [[1, 2]], [[1, 2]]]]);
  assert.deepEqual([snapshot.base, snapshot.commit_count, snapshot.file_count], [repo.git("rev-parse", "main"), 1, 2]);
  assert.deepEqual((await repo.snapshot()).entries, snapshot.entries, "remembered ranges equal fresh ones");
});

inProcessScenario("renames, modes, links, type changes, binaries and intent-to-add", async (box) => {
  const repo = box.repo({ "old.txt": numbered(30), "run.sh": "true\n", "link": "text\n", "folder": "a file\n" });
  repo.sh(
    "git mv old.txt new.txt; echo more >> new.txt; git add new.txt; chmod +x run.sh; rm link folder; ln -s /nowhere link",
  );
  repo.write({ "folder/inside": "x\n", "image.bin": new Uint8Array([0, 1, 2]), "later.txt": "later\n" }).git(
    "add",
    "-N",
    "later.txt",
  );
  const snapshot = await assertIdsSurviveCommit(repo);
  assert.match(listed(snapshot, "staged").join(), /^R09\d new\.txt$/);
  assert.deepEqual([entry(snapshot, "new.txt").old_path, entry(snapshot, "new.txt").changed_lines], ["old.txt", [[
    31,
    31,
  ]]]);
  assert.deepEqual(listed(snapshot, "unstaged"), ["D folder", "A later.txt", "T link", "M run.sh"]);
  assert.deepEqual([entry(snapshot, "link").symlink, entry(snapshot, "image.bin").binary], [true, true]);
  assert.ok(snapshot.must_reload.includes("old.txt"));
});

inProcessScenario("line ends and modes get the ids that a commit gives", async (box) => {
  const repo = box.repo({ "committed-crlf.txt": "a\r\nb\r\n", "lf.txt": "a\nb\n", "same.txt": "a\n", "tool": "x\n" });
  repo.sh("git config core.autocrlf true; git config core.fileMode false; chmod +x tool");
  repo.write({
    "committed-crlf.txt": "a\r\nb\r\nc\r\n",
    "lf.txt": "a\r\nb\r\nc\r\n",
    "same.txt": "a\r\n",
    "new.txt": "n\r\n",
  });
  const snapshot = await assertIdsSurviveCommit(repo);
  assert.deepEqual(snapshot.must_reload, ["committed-crlf.txt", "lf.txt", "new.txt"]);
  assert.deepEqual(snapshot.entries.unstaged.map((found) => found.changed_lines), [[[3, 3]], [[3, 3]]]);
});

inProcessScenario("LFS files get their pointer without the filter, and other filters run once", async (box) => {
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
  const ids = new Set();
  for (let pass = 1; pass <= 10; pass++) ids.add((await repo.snapshot()).snapshot_id);
  assert.equal(ids.size, 1);
  assert.equal(repo.read("../calls"), "upper\n");
  assert.match((await repo.expect(0, "diff")).stdout, /^\+HELLO$/m);
  await assertIdsSurviveCommit(repo.write({ ".git/index.lock": null }));
});

inProcessScenario("edits that the index hides are seen", async (box) => {
  const repo = box.repo({ "assumed": "1\n", "skipped": "1\n", "quiet": "1\n", "racy": "1\n" });
  repo.sh(
    "git update-index --assume-unchanged assumed quiet; git update-index --skip-worktree skipped; git update-index --split-index",
  );
  assert.deepEqual((await repo.write({ assumed: "2\n", skipped: "2\n", racy: "2\n" }).snapshot()).must_reload, [
    "assumed",
    "racy",
    "skipped",
  ]);
});

inProcessScenario("a remembered hash does not outlive a same-size edit with its time put back", async (box) => {
  const repo = box.repo({ "a.txt": "1\n", "b.txt": "1\n" }).write({ "a.txt": "2\n" });
  repo.sh("sleep 2.1");
  await repo.snapshot();
  repo.sh(
    "touch -r a.txt ../stamp; echo 3 > a.txt; touch -r ../stamp a.txt; git update-index --assume-unchanged b.txt; echo 2 > b.txt; sleep 2.1",
  );
  assert.deepEqual((await repo.snapshot()).changed_since_last_pass, ["a.txt", "b.txt"]);
});

inProcessScenario("a sparse checkout's absent files are not deletions", async (box) => {
  const repo = box.repo({ "in/a": "1\n", "out/b": "1\n", "out/c": "1\n" });
  repo.git("sparse-checkout", "set", "--cone", "--sparse-index", "in");
  assert.deepEqual((await repo.write({ "in/a": "2\n" }).snapshot()).must_reload, ["in/a"]);
  assert.deepEqual((await repo.write({ "out/b": "2\n" }).snapshot()).must_reload, ["in/a", "out/b"]);
});

for (const flag of ["--assume-unchanged", "--skip-worktree"]) {
  inProcessScenario(`a submodule marked ${flag} is read all the same`, async (box) => {
    const library = box.repo({ "lib.txt": "1\n" }, "library");
    const repo = box.repo();
    repo.git("submodule", "add", "-q", library.root, "vendor");
    repo.commit();
    repo.git("update-index", flag, "vendor");
    const after = async (script) => {
      repo.sh(script);
      return listed(await repo.snapshot(), "unstaged");
    };
    assert.deepEqual(await after("true"), []);
    assert.deepEqual(await after("echo 2 > vendor/lib.txt"), ["M vendor"]);
    assert.deepEqual(await after("git -C vendor commit -qam Two"), ["M vendor"]);
    assert.deepEqual(await after("rm -rf vendor"), ["D vendor"]);
    assert.deepEqual(await after("echo file > vendor"), ["T vendor"]);
    assert.deepEqual(await after("rm vendor; mkdir vendor"), []);
  });
}

inProcessScenario("work inside a submodule changes the snapshot, and is named", async (box) => {
  const library = box.repo({ "lib.txt": "1\n" }, "library");
  const repo = box.repo();
  repo.git("submodule", "add", "-q", library.root, "vendor");
  repo.commit();
  repo.sh("git config diff.ignoreSubmodules all; git config submodule.vendor.ignore all");
  const ids = [(await repo.snapshot()).snapshot_id];
  for (const files of [{ "vendor/extra": "x\n" }, { "vendor/lib.txt": "2\n" }, { "vendor/lib.txt": "3\n" }]) {
    const snapshot = await repo.write(files).snapshot();
    assert.deepEqual(snapshot.changed_since_last_pass, ["vendor"]);
    assert.match(snapshot.warnings.join(), /vendor is a repository of its own with uncommitted changes \(extra/);
    ids.push(snapshot.snapshot_id);
  }
  assert.equal(new Set(ids).size, 4);
  assert.equal(outcomes(await repo.gate(0)).secrets, "warned");
  const moved = repo.sub("vendor").commit();
  assert.match((await repo.expect(0, "diff")).stdout, new RegExp(`^\\+Subproject commit ${moved}`, "m"));
});

inProcessScenario("a conflict in progress is reported, and fails the built-in gate", async (box) => {
  const repo = box.repo({ "a.js": "base\n" });
  repo.commit({ "a.js": "theirs\n", "their-file": "x\n" });
  repo.git("switch", "-qc", "feature", "HEAD~");
  repo.commit({ "a.js": "ours\n" });
  repo.exec(["git", "merge", "main"]);
  const snapshot = await repo.snapshot();
  assert.deepEqual([listed(snapshot, "unstaged"), snapshot.must_reload], [["U a.js"], ["a.js"]]);
  assert.deepEqual((await repo.gate(1)).diagnostics.map(({ rule }) => rule), [
    "unmerged",
    "conflict-marker",
    "conflict-marker",
    "conflict-marker",
  ]);
});

inProcessScenario("an unborn HEAD, in either object format", async (box) => {
  for (const format of ["sha1", "sha256"]) {
    box.at(".").git("init", "-q", `--object-format=${format}`, format);
    const repo = box.at(format).write({ staged: "1\n", loose: "1\n" });
    repo.git("add", "staged");
    const snapshot = await assertIdsSurviveCommit(repo);
    assert.deepEqual([snapshot.base, listed(snapshot, "staged"), listed(snapshot, "untracked")], [null, ["A staged"], [
      "? loose",
    ]]);
    assert.match((await repo.expect(0, "diff")).stdout, /^\+\+\+ b\/loose$/m);
  }
});
