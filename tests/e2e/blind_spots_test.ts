// An undo must never cost a file.

import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";

scenario("the undo patch leaves out LFS files and newly ignored ones, and names them", (box) => {
  const repo = box.repo({ ".gitattributes": "*.bin filter=lfs\n" });
  repo.sh("git config filter.lfs.clean cat; git config filter.lfs.smudge false; git config filter.lfs.required true");
  repo.write({ "x.bin": "one\n", "notes.txt": "mine\n" }).snapshot();
  assert.match(
    repo.write({ "x.bin": "two\n", ".gitignore": "notes.txt\n" }).snapshot().warnings.join(),
    /Now ignored.*notes\.txt/,
  );
  assert.match(repo.expect(0, "diff", "--since-last-pass").stderr, /notes\.txt.*ignores it[^]*x\.bin.*Git LFS/);
  repo.sh("rereview diff --since-last-pass | git apply -R");
  assert.deepEqual([repo.read("x.bin"), repo.read("notes.txt")], ["two\n", "mine\n"]);
});
