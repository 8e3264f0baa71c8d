// Another branch's large facts are left unopened when they are about other work. These check that none is passed over
// which the change does hold.

import assert from "node:assert/strict";
import { inProcessScenario } from "../support/in_process.ts";
import { numbered } from "../support/sandbox.ts";
import { finding } from "../support/scripted_agent.ts";

const BASE = numbered(300);
const BAD = numbered(100, "bad");

inProcessScenario(
  "a deleted branch's many findings go with its lines, and with no other edit of the file",
  async (box) => {
    const repo = box.repo({ "a.txt": BASE });
    const findings = Array.from({ length: 100 }, (_, at) => finding("a.txt", 301 + at, `Problem ${at}`));
    box.tool("model", `cat >/dev/null; echo '${JSON.stringify({ findings })}'`);
    repo.git("checkout", "-qb", "abandoned");
    await repo.write({ "a.txt": BASE + BAD }).review(1, "--agent", `${box.folder}/bin/model`);
    repo.sh("git commit -qam Abandoned; git checkout -q main; git branch -qD abandoned");

    const openLinesWith = async (text) => {
      const { findings } = await repo.write({ "a.txt": text }).json(0, "findings");
      return findings.filter(({ open }) => open).map(({ location }) => location.line);
    };
    const hundredFrom = (first) => Array.from({ length: 100 }, (_, at) => first + at);
    assert.deepEqual(await openLinesWith(`top\n${BASE}`), []);
    assert.deepEqual(await openLinesWith(BASE + BAD), hundredFrom(301));
    assert.deepEqual(await openLinesWith(`top\n${BASE}${BAD}`), hundredFrom(302));
    assert.deepEqual(await openLinesWith(BAD + BASE), hundredFrom(1));
    assert.equal((await openLinesWith(BASE + BAD.replaceAll("bad", "reworded"))).length, 100);

    repo.commit({ "a.txt": `a new base\n${BASE}` });
    assert.deepEqual(await openLinesWith(`top\na new base\n${BASE}`), []);
    assert.deepEqual(await openLinesWith(`a new base\n${BASE}${BAD}`), hundredFrom(302));
  },
);
