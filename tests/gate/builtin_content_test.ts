// The built-in gates judge the content under review, whatever else is on the disk.

import assert from "node:assert/strict";
import { outcomes, places, scenario } from "../support/sandbox.ts";

const EXEMPT = "*.txt -whitespace\n";
const BAD_LINE = "trailing \n";
const STAGED = ["--mode", "staged"];

function withWhitespaceGate(repo) {
  repo.commit({
    "rereview.jsonc": {
      version: 1,
      modes: { staged: { scope: ["staged"] } },
      gates: [{ id: "whitespace", argv: ["__builtin__:whitespace"], filter_mode: "added" }],
    },
  });
  return repo;
}

scenario("an exemption that is only on disk does not excuse staged content", (box) => {
  const repo = withWhitespaceGate(box.repo()).write({ "a.txt": BAD_LINE, ".gitattributes": EXEMPT });
  repo.git("add", "a.txt");
  assert.deepEqual(places(repo.gate(1, ...STAGED)), ["a.txt:1"]);
  assert.deepEqual(places(repo.gate(0)), [], "the worktree's content does hold the exemption");

  repo.git("add", ".gitattributes");
  repo.write({ ".gitattributes": "# Nothing\n" });
  assert.deepEqual(places(repo.gate(0, ...STAGED)), []);
  assert.deepEqual(places(repo.gate(1)), ["a.txt:1"]);
});

for (const format of ["sha1", "sha256"]) {
  scenario(`the base's attributes hold in each folder until the change replaces them (${format})`, (box) => {
    box.at(".").git("init", "-q", `--object-format=${format}`, "repo");
    const repo = box.at("repo").write({ ".gitattributes": "top.txt -whitespace\n", "deep/er/.gitattributes": EXEMPT });
    withWhitespaceGate(repo).write({ "top.txt": BAD_LINE, "deep/a.txt": BAD_LINE, "deep/er/a.txt": BAD_LINE });
    repo.git("add", "-A");
    repo.write({ ".gitattributes": "# Nothing\n", "deep/er/.gitattributes": null });
    assert.deepEqual(places(repo.gate(1, ...STAGED)), ["deep/a.txt:1"]);
    assert.deepEqual(places(repo.gate(1)), ["deep/a.txt:1", "deep/er/a.txt:1", "top.txt:1"]);
  });
}

scenario("an ignored or linked .gitattributes excuses nothing, and the user's own attribute files do", (box) => {
  const repo = withWhitespaceGate(box.repo({ ".gitignore": "/.gitattributes\n" }));
  repo.write({ ".gitattributes": EXEMPT, "a.txt": BAD_LINE, "sub/b.txt": BAD_LINE });
  Deno.symlinkSync("* -whitespace", repo.path("sub/.gitattributes"));
  assert.deepEqual(places(repo.gate(1)), ["a.txt:1", "sub/b.txt:1"]);
  repo.write({ ".git/info/attributes": "a.txt -whitespace\n" });
  assert.deepEqual(places(repo.gate(1)), ["sub/b.txt:1"]);
  box.at("home").write({ ".config/git/attributes": "b.txt whitespace=-trailing-space\n" });
  assert.deepEqual(places(repo.gate(0)), []);
});

scenario("a built-in's finding keeps its exact path", (box) => {
  const repo = withWhitespaceGate(box.repo()).write({ "file:a.txt": BAD_LINE, "a.txt": "fine\n" });
  assert.deepEqual(places(repo.gate(1)), ["file:a.txt:1"]);
});

scenario("staged content is checked though its file on disk is gone or cannot be read", (box) => {
  const owned = withWhitespaceGate(box.repo()).write({ "gone.txt": BAD_LINE, "locked.txt": BAD_LINE });
  owned.git("add", "-A");
  owned.write({ "gone.txt": null, "locked.txt": "other content\n" });
  const repo = owned.asOrdinaryUser();
  repo.sh("chmod 000 locked.txt");
  const report = repo.gate(1, ...STAGED);
  assert.deepEqual([outcomes(report), places(report)], [{ whitespace: "failed" }, ["gone.txt:1", "locked.txt:1"]]);
  assert.deepEqual(outcomes(repo.gate(4)), { whitespace: "errored" });
});

scenario("a pass that an exemption gave is not reused once the exemption is gone", (box) => {
  const repo = box.repo().gates({ id: "whitespace", argv: ["__builtin__:whitespace"], inputs: ["*.txt"] });
  repo.write({ "a.txt": BAD_LINE, ".gitattributes": EXEMPT }).gate(0);
  assert.equal(repo.gate(0).gates[0].cached, true);
  assert.deepEqual(places(repo.write({ ".gitattributes": null }).gate(1)), ["a.txt:1"]);
});
