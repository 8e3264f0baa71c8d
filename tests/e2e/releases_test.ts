import assert from "node:assert/strict";
import { claimPlace, PLACE } from "../support/release_place.ts";
import { CHECKOUT, scenario } from "../support/sandbox.ts";
import { states } from "../support/scripted_agent.ts";
import { assertPatchesApply, counts, feedbackOf, records } from "../support/tracking.ts";

const FOLDER = `${CHECKOUT}/tests/fixtures/releases`;

for (const { name } of Deno.readDirSync(FOLDER).filter(({ name }) => name.endsWith(".tar.gz"))) {
  scenario(`what the release in ${name} stored opens whole, and work goes on from it`, (box) => {
    using place = claimPlace(box);
    const { repo } = place;
    box.at(".").must(["tar", "-xzmf", `${FOLDER}/${name}`, "--no-same-owner", "-C", PLACE]);
    assert.deepEqual(repo.json(0, "validate-config").warnings, []);
    assert.equal(repo.json(0, "config").settings.max_calls.value, 7);
    assert.deepEqual(states(repo.json(0, "findings")), { "F-001": "dismissed" });
    assert.equal(repo.json(0, "inspect").mode, "default");
    assert.deepEqual(repo.json(0, "rules", "list").rules.map(({ before }) => before), [{ commits: 2, occurrences: 2 }]);
    assert.deepEqual(repo.json(0, "report").records, []);

    assert.deepEqual(
      repo.write({ "notes.txt": null }).json(0, "accept", "review", "--agent", `${PLACE}/model`).calls,
      [],
    );
    repo.commit();
    assert.equal(
      repo.with({ env: { REREVIEW_HOME: `${box.folder}/empty` } }).json(0, "verify", "HEAD").charter.title,
      "Stored",
    );
    const all = records(repo);
    assert.deepEqual(all.map(({ changes }) => changes.length), [1, 1, 0]);
    assert.deepEqual([counts(all[2]), feedbackOf(repo, all[2])], [{
      agent: "+2 -0",
      review: "+1 -1",
      directed: "+1 -0",
      hand_edit: "+0 -1",
    }, ["And two"]]);
    for (const record of all) assertPatchesApply(repo, record);
  });
}
