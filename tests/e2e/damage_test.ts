// A damaged file in the home gives no pass and no dead end.

import assert from "node:assert/strict";
import { ObjectStore } from "../../lib/git/object_store.ts";
import { openRepository } from "../../lib/git/repository.ts";
import { inProcessScenario } from "../support/in_process.ts";
import { honestAgent } from "../support/in_process_agent.ts";
import { places } from "../support/sandbox.ts";
import {
  added,
  CHARTER,
  DAMAGE,
  damage,
  damagedInTurn,
  everything,
  filesIn,
  fix,
  manyFiles,
  objectPath,
  stateOf,
  untilCacheable,
  WHITESPACE,
  withAndWithoutMirrors,
} from "../support/stored_state.ts";

inProcessScenario(
  "whichever one file is damaged, diff shows the whole change and the gate still fails",
  async (box) => {
    const repo = box.repo().gates(WHITESPACE);
    const state = repo.path("state");
    const flags = ["--cache-dir", "state"];
    await repo.write({ "a.txt": "committed \n" }).snapshot(...flags);
    repo.commit();
    repo.write({ "b.txt": "loose \n" });
    await untilCacheable();
    await repo.gate(1, ...flags);
    repo.sh("cp -a state ../kept");
    const paths = filesIn(repo, state).sort();
    const ways = Object.keys(DAMAGE);
    for (const [index, path] of paths.entries()) {
      // Git meets each kind of damage to a blob in its own way. The other files take turns.
      const isBlob = path === objectPath(repo, state, "b.txt");
      for (const how of isBlob ? ways : [ways[index % ways.length]]) {
        repo.sh("rm -r state; cp -a ../kept state");
        damage(path, how);
        assert.deepEqual(await added(repo, ...flags), ["+committed ", "+loose "], `${path} ${how}`);
        assert.deepEqual(places(await repo.gate(1, ...flags)).sort(), ["a.txt:1", "b.txt:1"], `${path} ${how}`);
        assert.equal(repo.git("status", "--porcelain"), "?? b.txt", `${path} ${how}`);
      }
    }
  },
);

inProcessScenario(
  "a stored object that holds another file's content is dropped, and the file is hashed again",
  async (box) => {
    const repo = box.repo().gates(WHITESPACE).write({ "bad.txt": "bad \n", "good.txt": "good\n" });
    await untilCacheable();
    const state = stateOf(await repo.snapshot());
    repo.sh(`cp -f ${objectPath(repo, state, "good.txt")} ${objectPath(repo, state, "bad.txt")}`);
    const before = everything(repo);
    assert.deepEqual(await added(repo), ["+bad ", "+good"]);
    assert.equal(everything(repo), before);
    const report = await repo.gate(1);
    assert.deepEqual(places(report), ["bad.txt:1"]);
    assert.match(report.warnings.join(), /is damaged, so the changed files are hashed again/);
    assert.deepEqual((await repo.snapshot()).warnings, []);
  },
);

inProcessScenario("damage that keeps an object's size and time is repaired by the command after", async (box) => {
  const repo = box.repo().gates(WHITESPACE).write({ "a.txt": "1\n" });
  const object = objectPath(repo, stateOf(await repo.snapshot()), "a.txt");
  repo.sh(`cp -p ${object} ../times`);
  damage(object, "filled with junk");
  repo.sh(`touch -r ../times ${object}`);
  assert.match((await repo.expect(4, "gate")).stderr, /damaged object.*\n.*Run this again/);
  assert.match((await repo.gate(0)).warnings.join(), /is damaged/);
});

inProcessScenario("a damaged pack, or a lost object beside one, hides no file", async (box) => {
  const repo = box.repo().gates(WHITESPACE).write({ ...manyFiles("fine"), "packed.txt": "bad \n" });
  await untilCacheable();
  const state = stateOf(await repo.snapshot());
  repo.write({ "loose.txt": "also bad \n" });
  await untilCacheable();
  await repo.snapshot();
  repo.sh(`cp -a ${state} ../kept`);
  const cases = filesIn(repo, `${state}/store/objects/pack`).flatMap((path) =>
    Object.keys(DAMAGE).map((how) => [path, how])
  );
  assert.ok(cases.length >= 8);
  for (const [path, how] of [...cases, [objectPath(repo, state, "loose.txt"), "deleted"]]) {
    repo.sh(`rm -r ${state}; cp -a ../kept ${state}`);
    damage(path, how);
    assert.equal((await added(repo)).length, 102, `${path} ${how}`);
    assert.deepEqual(places(await repo.gate(1)).sort(), ["loose.txt:1", "packed.txt:1"], `${path} ${how}`);
  }
});

inProcessScenario(
  "a store reads another worktree's objects, and passes over a missing or damaged store",
  async (box) => {
    const repo = box.repo();
    const repository = await openRepository(repo.root, { env: box.env });
    const storeAt = (name) => new ObjectStore(`${box.folder}/${name}`, repository);
    const lender = storeAt("lender");
    const [oid] = await lender.writeBlobs([new TextEncoder().encode("lent\n")]);
    const sizesSeenFrom = (store) => {
      store.borrow([`${box.folder}/nowhere`, lender.objectsDir]);
      return store.sizes([oid]);
    };
    assert.deepEqual(await storeAt("alone").sizes([oid]), new Map());
    assert.deepEqual(await sizesSeenFrom(storeAt("first")), new Map([[oid, 5]]));
    damage(`${lender.objectsDir}/${oid.slice(0, 2)}/${oid.slice(2)}`, "cut short");
    assert.deepEqual(await sizesSeenFrom(storeAt("second")), new Map());
  },
);

inProcessScenario("sound objects of a SHA-256 repository are not taken for damaged", async (box) => {
  box.at(".").git("init", "-q", "--object-format=sha256", "repo");
  const repo = box.at("repo");
  repo.commit();
  const state = stateOf(await repo.write(manyFiles("fine")).snapshot());
  damage(`${state}/store/objects/inventory.json`);
  assert.deepEqual((await repo.snapshot()).warnings, []);
});

inProcessScenario(
  "a loop keeps its base when both its files are damaged, and starts anew only without its runs",
  async (box) => {
    const repo = box.repo().write({ "a.txt": "1\n" });
    const first = await repo.snapshot();
    const state = stateOf(first);
    const damageLoop = () => filesIn(repo, `${state}/loops`).forEach((path) => damage(path, "cut short"));
    repo.commit();
    damageLoop();
    const second = await repo.snapshot();
    assert.deepEqual([second.pass, second.base, second.must_reload], [2, first.base, ["a.txt"]]);
    assert.match(second.warnings.join(), /is not a loop file.*rebuilt from its last snapshot/);
    assert.deepEqual((await repo.snapshot()).warnings, []);

    damageLoop();
    repo.sh(`rm -r ${state}/runs`);
    const anew = await repo.snapshot();
    assert.equal(anew.pass, 1);
    assert.match(anew.warnings.join(), /is not a loop file.*A new loop starts/);
  },
);

inProcessScenario(
  "a damaged run record still shows stale content, and gives no patch that would undo everything",
  async (box) => {
    const repo = box.repo().gates(WHITESPACE).write({ "a.txt": "1\n" });
    damage((await repo.snapshot()).run_record_path);
    repo.write({ "a.txt": "1\n2\n" });
    await repo.expect(3, "gate", "--require-fresh-tree");
    assert.equal((await repo.json(0, "inspect")).pass, 1);
    assert.match((await repo.gate(0)).warnings.join(), /is not a run record/);
    assert.match((await repo.expect(0, "diff", "--since-last-pass")).stdout, /^# \+1\n# \+2$/m);
    repo.sh("rereview diff --since-last-pass | git apply -R || true");
    assert.equal(repo.read("a.txt"), "1\n2\n");
  },
);

inProcessScenario(
  "--undo takes the bytes of a damaged copy from the stored objects, line ends included",
  async (box) => {
    const repo = box.repo({ ".gitattributes": "b.js text eol=crlf\n" }).write({ "a.js": "mine\n", "b.js": "mine\r\n" });
    const backup = await fix(box, repo);
    damage(`${backup}/0`, "filled with junk");
    damage(`${backup}/1`, "deleted");
    damage(`${backup}/manifest.json`, "cut short");
    assert.match(
      (await repo.review(0, "--undo")).warnings.join(),
      /copy of a\.js is damaged.*copy of b\.js is damaged/,
    );
    assert.deepEqual([repo.read("a.js"), repo.read("b.js")], ["mine\n", "mine\r\n"]);
  },
);

inProcessScenario(
  "--undo leaves a file whose earlier bytes are lost, restores the rest, and does not exit 0",
  async (box) => {
    const repo = box.repo().write({ "a.js": "mine a\n", "b.js": "mine b\n" });
    const object = objectPath(repo, "", "a.js");
    const backup = await fix(box, repo);
    damage(`${backup}/0`);
    damage(`${backup}/../..${object}`);
    // A manifest from a release that wrote no mirror opens too.
    damage(`${backup}/manifest.json.mirror`, "deleted");
    assert.match(
      (await repo.expect(4, "review", "--undo")).stderr,
      /not wholly undone.*damaged: a\.js\. Restored: b\.js/,
    );
    assert.deepEqual([repo.read("a.js"), repo.read("b.js")], ["fixed\n", "mine b\n"]);
  },
);

inProcessScenario("a backup without a readable manifest stops --undo, until the user sets it aside", async (box) => {
  const repo = box.repo().write({ "a.js": "first\n", "b.js": "first\n" });
  await fix(box, repo);
  const backup = await fix(box, repo.write({ "a.js": "second\n" }));
  let next;
  for (const how of ["emptied", "deleted"]) {
    for (const name of ["manifest.json", "manifest.json.mirror"]) damage(`${backup}/${name}`, how);
    ({ next } = await repo.review(4, "--undo"));
    assert.equal(repo.read("a.js"), "fixed\n");
  }
  repo.sh(next.split("run: ")[1]);
  assert.equal(repo.read(`${backup}.damaged/0`), "second\n");
  await repo.review(0, "--undo");
  assert.equal(repo.read("a.js"), "first\n");
});

inProcessScenario(
  "whichever fact, index or review state is damaged, the bug is found and can be fixed",
  async (box) => {
    const agent = honestAgent(box);
    const repo = box.repo().write({ "a.js": "BUG1\n" });
    // Each of these steps takes back the one before, so losing it must not leave that one standing.
    agent.twist = (reply) => reply.findings.pop();
    await repo.review(0);
    agent.twist = undefined;
    await repo.review(1, "--no-cache");
    await repo.expect(0, "findings", "dismiss", "F-001", "--reason", "Meant");
    await repo.expect(0, "findings", "reopen", "F-001");

    const paths = filesIn(repo, "~/.rereview").filter((path) => /\/(facts|review-states)\/|\/index\.json$/.test(path));
    assert.ok(paths.length >= 7, paths.join("\n"));
    for (const what of damagedInTurn(repo, withAndWithoutMirrors(paths))) {
      repo.write({ "a.js": "BUG1\n" });
      assert.notEqual((await repo.json(0, "status")).review.status, "clean", what);
      const { code, json } = await repo.run("review", "--fix", "--json");
      assert.deepEqual([code, repo.read("a.js")], [0, "fine\n"], what);
      if (what.includes("/facts/")) {
        assert.match(
          json.warnings.join(),
          /is damaged or missing, so it is set aside/,
          what,
        );
      }
    }
  },
);

inProcessScenario("whichever file of an acceptance is damaged, a PASS that was taken back stays so", async (box) => {
  const agent = honestAgent(box);
  const repo = box.repo().write({ "a.js": "BUG1\n", "../charter.md": CHARTER });
  const freeze = ["accept", "init", "--charter", "../charter.md"];
  await repo.expect(0, ...freeze);
  agent.twist = (reply) => reply.dispositions?.forEach((row) => row.disposition = "rejected");
  await repo.expect(0, "accept", "review");
  agent.twist = undefined;
  await repo.expect(0, "accept", "dispose", "F-001", "confirmed", "--reason", "It is real");
  await repo.expect(1, "accept", "review");

  const paths = filesIn(repo, "~/.rereview/evidence").filter((path) => /\.json(\.mirror)?$/.test(path));
  assert.ok(paths.length >= 12, paths.join("\n"));
  for (const what of damagedInTurn(repo, withAndWithoutMirrors(paths))) {
    repo.write({ "a.js": "BUG1\n" });
    const { code, json } = await repo.run("verify", "--json");
    assert.ok(code === 1 || code === 4, what);
    if (what.includes("acceptance.json.mirror")) {
      assert.match(json.next, /rereview accept init/, what);
      await repo.expect(0, ...freeze);
    }
    const repaired = await repo.run("accept", "review", "--fix", "--json");
    assert.deepEqual(
      [repaired.json.verdict, repo.read("a.js")],
      ["PASS", "fine\n"],
      `${what}: ${repaired.json.reason}`,
    );
  }
});

inProcessScenario("a damaged run of a gate gives no pass, and its findings come back", async (box) => {
  const repo = box.repo().write({ "a.js": "bad \n" });
  await repo.review(1);
  const [run] = filesIn(repo, "~/.rereview/evidence").filter((path) => path.includes(".gate-run."));
  for (const what of damagedInTurn(repo, Object.keys(DAMAGE).map(() => run))) {
    const { findings } = await repo.review(1);
    assert.deepEqual(findings.map(({ source, open }) => [source, open]), [["gate:whitespace", true]], what);
  }
  await repo.write({ "a.js": "good\n" }).review(0);
});

inProcessScenario(
  "whichever file of the worktree's own state is damaged, review still reports the bug",
  async (box) => {
    honestAgent(box);
    const repo = box.repo().write({ "a.js": "BUG1\n" });
    await repo.review(1);
    for (const what of damagedInTurn(repo, repo.sh("find ~/.rereview/loops -type f -size +0 | sort").split("\n"))) {
      const { code, json } = await repo.run("review", "--json");
      assert.deepEqual([code, json.findings?.map(({ problem }) => problem)], [1, ["BUG1"]], what);
    }
  },
);
