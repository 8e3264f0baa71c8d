// Writes tests/fixtures/releases/shared_ids/VERSION.tar.gz: repositories in which a loop and an acceptance have each
// given out F-001. The one argument is the bundle of the release.

import { claimPlace, PLACE } from "./release_place.ts";
import { CHECKOUT, Folder, Sandbox } from "./sandbox.ts";
import { honest, scriptedAgent } from "./scripted_agent.ts";

using box = new Sandbox();
using _place = claimPlace(box);
box.bundle = Deno.realPathSync(Deno.args[0]);
box.env.REREVIEW_AGENT = scriptedAgent(box, honest).path;
delete box.env.REREVIEW_NO_AI;
const top = new Folder(box, PLACE).write({ "charter.md": "# Adding\nAcceptance criteria:\n- It adds\n" });

/** The loop of the branch `work` has BUG1 open as F-001. */
function reviewedOnce(name) {
  top.sh(`git init -q --template= ${name}`);
  const repo = top.sub(name);
  repo.commit({ "rereview.jsonc": { version: 1, gates: [] } });
  repo.git("switch", "-qc", "work");
  repo.commit({ "a.js": "BUG1\n" });
  repo.review(1);
  return repo;
}

function failAcceptance(repo) {
  repo.expect(0, "accept", "init", "--charter", "../charter.md");
  repo.expect(1, "accept", "review");
}

const apart = reviewedOnce("apart");
apart.git("switch", "-qc", "other", "main");
apart.commit({ "b.js": "BUG2\n" });
failAcceptance(apart);

failAcceptance(reviewedOnce("same"));

const crossed = reviewedOnce("crossed");
crossed.commit({ "0.js": "BUG2\n" });
failAcceptance(crossed);

const version = /\d+\.\d+\.\d+/.exec(top.run("--version").stdout)[0];
const folder = `${CHECKOUT}/tests/fixtures/releases/shared_ids`;
Deno.mkdirSync(folder, { recursive: true });
top.must(["tar", "-czf", `${folder}/${version}.tar.gz`, "--owner=0", "--group=0", "."]);
