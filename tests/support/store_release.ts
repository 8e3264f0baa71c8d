// Writes tests/fixtures/releases/VERSION.tar.gz.

import manifest from "../../deno.json" with { type: "json" };
import { claimPlace, PLACE } from "./release_place.ts";
import { CHECKOUT, Sandbox } from "./sandbox.ts";
import { AgentSession } from "./tracking.ts";

const REPLY = {
  findings: [],
  criteria: [{ id: "AC-1", result: "met", evidence: "Seen" }],
  changes: [{
    file: "a.js",
    category: "convention",
    summary: "Logs",
    evidence: "e",
    root_cause: "r",
    avoidable_by: "lint",
  }],
};

using box = new Sandbox();
using place = claimPlace(box);
const { repo } = place;
const agent = ["--agent", `${PLACE}/model`];
box.at(".").sh(`git init -q --template= ${PLACE}/repo`);
repo.write({
  "../model": `#!/bin/sh\ncat >/dev/null; echo '${JSON.stringify(REPLY)}'\n`,
  "../charter.md": "# Stored\nAcceptance criteria:\n- It works (gate: tests)\n",
});
repo.commit({
  "a.js": "",
  "rereview.jsonc": `// Every kind of key.
{
  "version": 1,
  "modes": { "normal_loop": { "scope": ["staged", "unstaged", "untracked"] } },
  "slices": [{ "id": "source", "paths": ["*.js"], "risk": "high" }],
  "gates": [
    { "id": "space", "argv": ["__builtin__:whitespace"] },
    { "id": "tests", "argv": ["true", "{files}"], "when_paths": ["*.js"], "depends_on": ["space"] }
  ],
  "review": { "max_rounds": 4 }
}
`,
});
repo.sh("chmod +x ../model; rereview config set max_calls 7; rereview setup --agent claude; rereview enable");
const session = Object.assign(new AgentSession(repo), { transcript: null });
for (const number of [1, 2]) {
  session.turn("Write", `echo 'run(${number});' >> a.js; echo 'console.log(${number});' >> a.js`).turn(
    "No logging",
    "sed -i /console/d a.js",
  );
  repo.commit();
}
repo.expect(0, "analyze", ...agent);
repo.expect(0, "rules", "adopt", repo.json(0, "rules", "suggest").proposals[0].id);
repo.commit();
repo.expect(0, "report");

repo.expect(0, "accept", "init", "--charter", "../charter.md");
session.turn("Write more", { "b.js": "one();\n", "notes.txt": "spaced \n" }).turn("And two", {
  "b.js": "one();\ntwo();\n",
});
repo.review(1, ...agent);
repo.expect(0, "findings", "dismiss", "F-001", "--reason", "On purpose");
repo.review(0, ...agent);
repo.write({ "notes.txt": null }).expect(0, "accept", "review", ...agent);
repo.expect(0, "accept", "publish");
repo.write({ "notes.txt": "spaced \n" });

// These name the program and the user's home, which are gone.
const leftOut = ["hook.sh", "installed.json"].map((name) => `--exclude=${name}`);
repo.must([
  "tar",
  "-czf",
  `${CHECKOUT}/tests/fixtures/releases/${manifest.version}.tar.gz`,
  "--owner=0",
  "--group=0",
  ...leftOut,
  "-C",
  PLACE,
  ".",
]);
