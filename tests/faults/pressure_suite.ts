// A full disk under each writing command, and many commands at once.

import assert from "node:assert/strict";
import { expectExit, resultOf, scenario } from "../support/sandbox.ts";
import { finding } from "../support/scripted_agent.ts";
import { AgentSession, counts, records } from "../support/tracking.ts";
import { argvOf, assertRecovers, World, WRITERS } from "./world.ts";

for (const freePages of [0, 3, 12]) {
  scenario(`a disk with ${freePages * 4} kB left loses nothing, and every command works once there is room`, (box) => {
    const outside = box.at(".");
    outside.sh("mkdir disk; mount -t tmpfs -o size=48m tmpfs disk; cp -r home disk/home");
    try {
      box.home = box.env.HOME = `${box.folder}/disk/home`;
      const world = new World(box, "disk/repo");
      let refusals = 0;
      for (const writer of WRITERS) {
        writer.prepare(world);
        const [before, argv] = [world.stateBefore(writer), argvOf(world, writer)];
        outside.sh(`cat /dev/zero > disk/filler 2>/dev/null || true; truncate -s -${freePages * 4}K disk/filler`);
        const { code, stdout, stderr } = world.repo.exec(argv);
        outside.sh(`rm disk/filler; rm -f '${box.home}/.rereview/logs/hooks.log'`);
        assert.doesNotMatch(stderr, /Internal error/, `${argv.join(" ")}\n${stderr}`);
        assert.ok(
          code === 0 || (code === 4 && /Next: /.test(stdout + stderr)),
          `${argv.join(" ")}: exit ${code}\n${stdout}${stderr}`,
        );
        if (code === 4) refusals++;
        assertRecovers(world, writer, before);
      }
      assert.ok(refusals > 0);
    } finally {
      outside.sh("umount --lazy disk");
    }
  });
}

const AT_ONCE = [
  "snapshot",
  "gate",
  "review",
  "status",
  "accept review",
  "verify",
  "report --all",
  "settle",
  "sweep",
  "hook commit",
  "findings",
  "diff",
];

for (const worktrees of [1, 4]) {
  scenario(
    `16 commands and hooks at once, in ${worktrees === 1 ? "one worktree" : "linked worktrees"}`,
    async (box) => {
      const world = new World(box);
      const places = [world.repo];
      for (let number = 1; number < worktrees; number++) {
        world.repo.git("worktree", "add", "-qb", `task${number}`, `../linked${number}`);
        places.push(box.at(`linked${number}`));
      }
      for (let round = 1; round <= 3; round++) {
        for (const [number, place] of places.entries()) {
          const name = `r${round}-${number}.txt`;
          new AgentSession(place).turn("Write", { [name]: `one\ntwo ${name}\n` });
          place.sh(
            `echo three >> ${name}; git add ${name}; git -c core.hooksPath=/dev/null commit -qm ${name} ${name}; echo ${round} > open.txt`,
          );
        }
        const usersStates = () => places.map((place) => world.usersState([], place));
        const before = usersStates();
        const facts = world.facts();
        const hook = (event, id) => world.hook(event, { session_id: id, cwd: undefined, prompt: "Explain" });
        const turn = (
          id,
        ) => ["sh", "-ec", ["UserPromptSubmit", "Stop"].map((event) => `'${hook(event, id).join("' '")}'`).join("\n")];
        const hooks = [hook("SessionStart", "a"), hook("SessionEnd", "b"), turn("c"), turn("d")];
        const all = [...AT_ONCE.map((line) => [...box.argv(), ...line.split(" ")]), ...hooks];
        const results = await Promise.all(
          all.map((argv, at) => places[(at + round) % places.length].command(argv).output()),
        );
        for (const [at, { code, stderr }] of results.entries()) {
          const said = new TextDecoder().decode(stderr);
          assert.ok(
            code === 0 || /^(verify|accept review)$/.test(AT_ONCE[at]) && !/error: (?!No charter)/.test(said),
            `${AT_ONCE[at]}: exit ${code}\n${said}`,
          );
        }
        await world.assertNothingRuns();
        assert.deepEqual(usersStates(), before);
        world.assertKeptFacts(facts);
        world.assertSound();
        assert.deepEqual(
          records(world.repo).map(counts),
          Array(round * worktrees).fill({ agent: "+2 -0", review: "+1 -0", hand_edit: "+1 -0" }),
        );
      }
    },
  );
}

scenario("reviews, gates and dismissals at once in two worktrees lose no finding, and share no id", async (box) => {
  const first = box.repo({ "README.md": "# Project\n" }).gates({ id: "space", argv: ["__builtin__:whitespace"] });
  first.git("worktree", "add", "-qb", "task", "../linked");
  const places = [first, box.at("linked")];
  box.tool("model", 'cat >/dev/null; cat "$PWD.json"');
  const review = ["review", "--keep-going", "--max-rounds", "99", "--agent", `${box.folder}/bin/model`];
  const findingsIn = (place) => place.json(0, "findings").findings;

  for (let round = 1; round <= 5; round++) {
    const commands = places.flatMap((place, number) => {
      const dismissals = findingsIn(place).filter(({ open }) => open).map(({ id }) => (
        { place, code: 0, args: ["findings", "dismiss", id, "--reason", "Fine"] }
      ));
      const name = `${number}-${round}.txt`;
      place.write({ [name]: `spaced ${name} \nwrong ${name}\n` });
      Deno.writeTextFileSync(`${place.root}.json`, JSON.stringify({ findings: [finding(name, 2)] }));
      return [...dismissals, { place, code: 1, args: review }, { place, code: 1, args: ["gate"] }];
    });
    const results = await Promise.all(commands.map(({ place, args }) => place.spawn(...args).output()));
    for (const [at, { code, args }] of commands.entries()) expectExit(code, args, resultOf(results[at]));

    const seen = places.map(findingsIn);
    for (const [number, findings] of seen.entries()) {
      const expected = Array.from({ length: round }, (_, at) => at + 1).flatMap((made) =>
        [1, 2].map((line) => `${number}-${made}.txt:${line} ${made === round ? "open" : "dismissed"}`)
      );
      const described = findings.filter(({ open, dismissed }) => open || dismissed)
        .map(({ location, open }) => `${location.file}:${location.line} ${open ? "open" : "dismissed"}`);
      assert.deepEqual(described.sort(), expected);
    }
    const ids = seen.flat().map(({ id }) => id);
    assert.equal(new Set(ids).size, ids.length);
  }
});
