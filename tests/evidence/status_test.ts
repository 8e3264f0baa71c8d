// Where a subject stands, given what reviewers, gates and people have said of it and of other content.

import assert from "node:assert/strict";
import { MemoryRepository, reportAt, reviewer } from "../support/in_memory.ts";

const BASE = { a: "a1 a2 a3 a4", b: "b1 b2 b3 b4" };
const BUGGY = { a: "a1 a2 bug a3 a4" };
const FIXED = { a: "a1 a2 sound a3 a4" };
const OTHER = { b: "b1 other b2 b3 b4" };
const fixed = (id = "F-001") => ({ id, state: "fixed" });
const persists = (id = "F-001") => ({ id, state: "persists" });

const changed = (edits = BUGGY) => new MemoryRepository(BASE, edits);
/** F-001 is open on the added line a:3. */
const withFinding = (more) => changed().read([reportAt("a:3", more)]);
const withFix = () => withFinding().edit(FIXED).read([fixed()]);
const withDismissal = () => withFinding().rule("F-001", "dismissed");

/** "clean", or all that stands in the way. */
function summary({ status }) {
  const obstacles = [
    ...status.blocking.map(({ id, location }) => `${id} at ${location.file}:${location.line}`),
    ...[...status.unread].sort().map((path) => `${path} unread`),
    ...status.openGates.map(({ id, outcome }) => `${id} ${outcome}`),
  ];
  if (status.isClean) return ["clean", ...obstacles].join(", ");
  return obstacles.join(", ") || "not clean";
}

function table(topic, rows, describe = summary) {
  for (const [name, build, expected] of rows) {
    Deno.test(`${topic}: ${name}`, () => assert.deepEqual(describe(build()), expected));
  }
}

function withGate(outcome, open) {
  const repo = changed().read();
  repo.gates = [{ id: "tests", outcome, open }];
  return repo;
}

table("clean", [
  ["a change that was read, with no finding", () => changed().read(), "clean"],
  ["not an unread change", changed, "a unread"],
  ["not an empty change", () => changed({}).read(), "not clean"],
  ["not with no reviewer", () => changed().under({ reviewers: [] }), "not clean"],
  ["not with an open finding", withFinding, "F-001 at a:3"],
  ["with a finding below the severity that blocks", () => withFinding({ severity: "low" }), "clean"],
  [
    "not when the policy makes that severity block",
    () => withFinding({ severity: "low" }).under({ blockAt: "low" }),
    "F-001 at a:3",
  ],
  ["with a gate that passed", () => withGate("passed", false), "clean"],
  ["not with a gate that failed", () => withGate("failed", true), "tests failed"],
  ["not with a gate that ran on other content", () => withGate("stale", true), "tests stale"],
]);

const TWO_REVIEWERS = { reviewers: [reviewer("standards"), reviewer("spec")] };

table("a reading", [
  ["holds on another branch with the same content", () => changed().read().switchTo("second", BUGGY), "clean"],
  ["holds in another worktree", () => changed().read().under({ worktree: "second", loop: "second" }), "clean"],
  ["does not hold after an edit", () => changed().read().edit(FIXED), "a unread"],
  ["holds again when the edit is taken back", () => changed().read().edit(FIXED).read().edit(BUGGY), "clean"],
  ["says nothing of another file", () => changed().read().edit(OTHER), "b unread"],
  [
    "holds through a rebase that leaves its file alone",
    () => changed().read().on({ ...BASE, ...OTHER }, BUGGY),
    "clean",
  ],
  [
    "does not hold from another version of the base",
    () => changed().read().on({ ...BASE, a: "a1" }, BUGGY),
    "a unread",
  ],
  [
    "does not hold under other rules",
    () => changed().read().under({ reviewers: [reviewer("standards", { basis: "new" })] }),
    "a unread",
  ],
  ["does not stand in for another reviewer", () => changed().under(TWO_REVIEWERS).read(), "a unread"],
  [
    "is not needed of a reviewer that does not cover the file",
    () => changed().read().under({ reviewers: [reviewer("standards"), reviewer("sql", { covers: () => false })] }),
    "clean",
  ],
  [
    "does not count when the policy does not take that agent's word",
    () => changed().read([], { by: "self" }).under({ counts: (_role, by) => by !== "self" }),
    "a unread",
  ],
  ["does not count from before --no-cache", () => changed().read().under({ readAfter: 1 }), "a unread"],
  ["of one part of a file is not enough", () => changed().read([], { packet_id: "1", parts: ["1", "2"] }), "a unread"],
  [
    "of each part is",
    () => changed().read([], { packet_id: "1", parts: ["1", "2"] }).read([], { packet_id: "2", parts: ["1", "2"] }),
    "clean",
  ],
  [
    "of a target says nothing of the change",
    () => changed().on({}, BUGGY, { target: "a" }).read().on({}, BUGGY),
    "a unread",
  ],
  [
    "is needed of a file that goes back to its base",
    () => changed({ ...BUGGY, ...OTHER }).read().edit({ b: BASE.b }),
    "b unread",
  ],
]);

function losing(repo, number) {
  repo.facts = repo.facts.filter((fact) => fact.number !== number);
  return repo;
}

table("a reading and its findings are one fact", [
  ["without it, the file is unread", () => losing(withFinding(), 1), "a unread"],
  [
    "a later reading that only repeats its finding cannot stand alone",
    () => losing(withFinding().edit({ a: `${BUGGY.a} more` }).read([persists()]), 1),
    "a unread",
  ],
  ["without the reading of the fix, the finding is open", () => losing(withFix(), 2), "F-001 at a:3, a unread"],
  ["a reading that a lost one may have contradicted does not count", () => {
    const repo = changed().read();
    repo.doubted.add(1);
    return repo;
  }, "a unread"],
]);

table("a finding is open in any subject that holds its change", [
  ["on another branch", () => withFinding().switchTo("second", BUGGY), "F-001 at a:3"],
  ["in another worktree", () => withFinding().under({ worktree: "second", loop: "second" }), "F-001 at a:3"],
  ["with no loop", () => withFinding().under({ loop: null }), "F-001 at a:3"],
  [
    "on a branch that builds on it",
    () => withFinding().switchTo("second", { a: `top ${BUGGY.a}` }),
    "F-001 at a:4, a unread",
  ],
  [
    "after a rebase",
    () => withFinding().on({ ...BASE, a: `top ${BASE.a}` }, { a: `top ${BUGGY.a}` }),
    "F-001 at a:4, a unread",
  ],
  ["after a rename", () => withFinding().edit({ a: null, c: BUGGY.a }), "F-001 at c:3, a unread, c unread"],
  [
    "after its lines are rewritten, until a reviewer says more",
    () => withFinding().edit(FIXED),
    "F-001 at a:3, a unread",
  ],
  [
    "under other rules",
    () => withFinding().under({ reviewers: [reviewer("standards", { basis: "new" })] }),
    "F-001 at a:3, a unread",
  ],
  [
    "after its reviewer has left",
    () => withFinding().under({ reviewers: [reviewer("spec")] }).read([], { reviewer: "spec" }),
    "F-001 at a:3",
  ],
  [
    "though it points at a file that did not change",
    () => changed().read([reportAt("b:2")]).switchTo("second", BUGGY),
    "F-001 at b:2",
  ],
  [
    "though it points at a line that is not there",
    () => changed().read([reportAt("a:99")]).switchTo("second", BUGGY),
    "F-001 at a:99",
  ],
  [
    "though its change only deletes",
    () => changed({ a: "a1 a3 a4" }).read([reportAt("a:2")]).switchTo("second", { a: "a1 a3 a4 more" }),
    "F-001 at a:2, a unread",
  ],
  [
    "when the change is stashed and comes back",
    () => withFinding().on(BASE, OTHER).read().on(BASE, BUGGY),
    "F-001 at a:3",
  ],
]);

table("a finding is in no other subject", [
  ["not on an unrelated branch", () => withFinding().switchTo("second", OTHER).read(), "clean"],
  [
    "not on a branch that edits the same file elsewhere",
    () => withFinding().switchTo("second", { a: `${BASE.a} more` }).read(),
    "clean",
  ],
  [
    "not on a branch that edits only the file it points at",
    () => changed().read([reportAt("b:2")]).switchTo("second", OTHER).read(),
    "clean",
  ],
  [
    "not in a range that starts after its change",
    () => withFinding().switchTo("second", { a: `${BUGGY.a} more` }, { ...BASE, ...BUGGY }).read(),
    "clean",
  ],
  ["not in a target", () => withFinding().on({}, BUGGY, { target: "a" }).read(), "clean"],
]);

table("a finding is closed only in a subject that holds its fix", [
  ["where it was fixed", withFix, "clean"],
  ["on another branch with the fix", () => withFix().switchTo("second", FIXED), "clean"],
  ["after later edits", () => withFix().edit({ a: `top ${FIXED.a}` }), "a unread"],
  ["after a rebase", () => withFix().on({ ...BASE, a: `top ${BASE.a}` }, { a: `top ${FIXED.a}` }), "a unread"],
  [
    "not where it was fixed only on a side branch",
    () => withFinding().switchTo("side", FIXED).read([fixed()]).switchTo("first", BUGGY),
    "F-001 at a:3",
  ],
  ["not after the fix is undone", () => withFix().edit(BUGGY), "F-001 at a:3"],
  [
    "not after the fix is undone among other edits",
    () => withFix().edit({ a: `top ${BUGGY.a}` }),
    "F-001 at a:4, a unread",
  ],
  ["by a fix in another file", () => withFinding().edit(OTHER).read([fixed()]), "clean"],
  [
    "not once that other file is put back",
    () => withFinding().edit(OTHER).read([fixed()]).switchTo("second", BUGGY),
    "F-001 at a:3",
  ],
  ["not when unchanged content is called fixed", () => withFinding().read([fixed()]), "F-001 at a:3"],
  [
    "not on the word of a reviewer that was not asked",
    () => withFinding().under(TWO_REVIEWERS).edit(FIXED).read([fixed()], { reviewer: "spec" }),
    "F-001 at a:3, a unread",
  ],
  [
    "not by a lower severity",
    () => withFinding().edit(FIXED).read([reportAt("a:3", { ...persists(), severity: "low" })]),
    "F-001 at a:3",
  ],
  ["not after a person reopens it", () => withFix().rule("F-001", "reopened"), "F-001 at a:3"],
]);

const ELSEWHERE = reportAt("b:2", { state: "duplicate", duplicate_of: "F-001" });
const withDuplicate = () => withFinding().edit(OTHER).read([persists(), ELSEWHERE]);

table("findings keep their meaning", [
  [
    'a model\'s own "1" does not hide behind a dismissed F-001',
    () => withDismissal().edit(OTHER).read([reportAt("b:2", { id: "1" })]),
    "F-002 at b:2",
  ],
  [
    "nor does it move an open F-001",
    () => withFinding().edit(OTHER).read([reportAt("b:2", { id: "1" })]),
    "F-001 at a:3, F-002 at b:2",
  ],
  ["a duplicate in another place is open", withDuplicate, "F-001 at a:3, F-002 at b:2"],
  [
    "it outlives the fix of the first",
    () => withDuplicate().edit(FIXED).read([fixed(), persists("F-002")]),
    "F-002 at b:2",
  ],
  ["it outlives the dismissal of the first", () => withDuplicate().rule("F-001", "dismissed"), "F-002 at b:2"],
  [
    "it closes when its own place is fixed",
    () => withDuplicate().edit({ b: "b1 sound b2 b3 b4" }).read([persists(), fixed("F-002")]),
    "F-001 at a:3",
  ],
  [
    "two reviewers that say the same of one line block once",
    () => withFinding().under(TWO_REVIEWERS).read([reportAt("a:3")], { reviewer: "spec" }),
    "F-001 at a:3",
  ],
  [
    "a grave duplicate does not vanish behind a mild finding",
    () => withFinding({ severity: "low" }).under(TWO_REVIEWERS).read([reportAt("a:3")], { reviewer: "spec" }),
    "F-001 at a:3",
  ],
  ["silence closes nothing", () => withFinding().edit(FIXED).read(), "F-001 at a:3"],
  [
    "an answer after silence does, with no further edit",
    () => withFinding().edit(FIXED).read().read([fixed()]),
    "clean",
  ],
  [
    "ids are one series across branches and gates",
    () => withFinding().switchTo("second", OTHER).lint("b:1:Bad").read([reportAt("b:2")]),
    "F-002 at b:1, F-003 at b:2",
  ],
  [
    "a file that nobody could be shown blocks",
    () => changed().read([], { unshown: [{ path: "a", reason: "It is binary" }] }),
    "F-001 at a:null",
  ],
]);

table("a reviewer is asked again", [
  ["not about what it has just reported", withFinding, [false, false]],
  ["after an edit", () => withFinding().edit(FIXED), [true, false]],
  ["after it passed over the finding in silence", () => withFinding().edit(FIXED).read(), [true, true]],
  ["after silence twice, in a later loop", () => withFinding().edit(FIXED).read().read().under({ loop: "later" }), [
    true,
    true,
  ]],
  ["not once it has answered", () => withFinding().edit(FIXED).read([persists()]), [false, false]],
], (repo) => [repo.finding("F-001").awaitsAnswer, repo.finding("F-001").wasPassedOver]);

const INDENTED = { a: ["a1", "a2", "  bug", "a3", "a4"] };

table("a dismissal", [
  ["needs no further reading", withDismissal, "clean"],
  [
    "holds on other branches and in other worktrees",
    () => withDismissal().under({ worktree: "second" }).switchTo("second", BUGGY),
    "clean",
  ],
  [
    "holds when its lines move, though the reviewer repeats itself",
    () => withDismissal().edit({ a: `top ${BUGGY.a}` }).read([reportAt("a:4", { problem: "Wrong at a:3" })]),
    "clean",
  ],
  [
    "covers only its own line",
    () => withDismissal().edit({ a: `${BUGGY.a} bug` }).read([reportAt("a:6", { problem: "Wrong at a:3" })]),
    "F-002 at a:6",
  ],
  [
    "ends when its lines change",
    () => withDismissal().edit({ a: "a1 a2 bug! a3 a4" }).read([reportAt("a:3")]),
    "F-002 at a:3",
  ],
  ["ends with a change of indentation", () => withDismissal().edit(INDENTED).read([reportAt("a:3")]), "F-002 at a:3"],
  ["holds again when its lines come back", () => withDismissal().edit(INDENTED).read().edit(BUGGY), "clean"],
  ["ends when a person reopens the finding", () => withDismissal().rule("F-001", "reopened"), "F-001 at a:3"],
  [
    "of a place that is not there lasts for its loop",
    () => changed().read([reportAt("a:99")]).rule("F-001", "dismissed").under({ loop: "later" }),
    "F-001 at a:99",
  ],
]);

const withLint = () => changed().read().lint("a:3:Bad");

table("a gate's finding", [
  ["blocks whatever severity the policy asks for", () => withLint().under({ blockAt: "critical" }), "F-001 at a:3"],
  [
    "keeps its id when its line moves",
    () => withLint().edit({ a: `top ${BUGGY.a}` }).read().lint("a:4:Bad"),
    "F-001 at a:4",
  ],
  ["keeps its id when its message changes", () => withLint().lint("a:3:Worse"), "F-001 at a:3"],
  [
    "is two findings where one message is on two lines",
    () => withLint().lint("a:1:Bad", "a:3:Bad"),
    "F-001 at a:3, F-002 at a:1",
  ],
  ["stays open until the gate runs again", () => withLint().edit(FIXED).read(), "F-001 at a:3"],
  ["closes when the gate no longer reports it", () => withLint().edit(FIXED).read().lint(), "clean"],
  ["is not closed by a reviewer", () => withLint().edit(FIXED).read([fixed()]), "F-001 at a:3"],
  [
    "is not closed by a pass on a side branch",
    () => withLint().switchTo("side", FIXED).lint().switchTo("first", BUGGY),
    "F-001 at a:3",
  ],
  ["follows its change into a new loop", () => withLint().switchTo("second", BUGGY), "F-001 at a:3"],
  ["is not on an unrelated branch", () => withLint().switchTo("second", OTHER).read(), "clean"],
  ["is not in another worktree", () => withLint().under({ worktree: "second", loop: "second" }), "clean"],
  ["can be dismissed", () => withLint().rule("F-001", "dismissed"), "clean"],
  [
    "is open when reopened, though the run left it out",
    () => withLint().rule("F-001", "dismissed").lint().rule("F-001", "reopened"),
    "F-001 at a:3",
  ],
]);

const OWNER = { by: "owner" };
const confirmed = () => withFinding().inAcceptance().rule("F-001", "confirmed", OWNER);
const evaluate = (repo, rows = []) => repo.read(rows, { reviewer: "evaluator", resolved: ["F-001"] });

table(
  "in an acceptance",
  [
    ["an open finding of the loop waits for the owner", () => withFinding().inAcceptance(), [
      "F-001 pending, blocking",
    ]],
    ["so does a dismissed one", () => withDismissal().inAcceptance(), ["F-001 pending, blocking"]],
    ["a fixed one does not", () => withFix().inAcceptance(), []],
    ["nor does one of another branch", () => withFinding().switchTo("second", OTHER).inAcceptance(), []],
    ["the owner may confirm", confirmed, ["F-001 confirmed, blocking"]],
    ["the owner may reject", () => withFinding().inAcceptance().rule("F-001", "rejected", OWNER), ["F-001 rejected"]],
    [
      "an owner whose word does not count decides nothing",
      () =>
        withFinding().inAcceptance().rule("F-001", "rejected", { by: "self" }).under({
          counts: (_role, by) => by !== "self",
        }),
      ["F-001 pending, blocking"],
    ],
    [
      "a person overrules the owner, before or after",
      () => withFinding().inAcceptance().rule("F-001", "confirmed").rule("F-001", "rejected", OWNER),
      [
        "F-001 confirmed, blocking",
      ],
    ],
    [
      "another acceptance's rejection decides nothing",
      () => withFinding().inAcceptance("earlier").rule("F-001", "rejected", OWNER).inAcceptance(),
      [
        "F-001 pending, blocking",
      ],
    ],
    [
      "a later dismissal in the loop changes nothing",
      () => confirmed().under({ loop: "first", acceptance: null }).rule("F-001", "dismissed").inAcceptance(),
      [
        "F-001 confirmed, blocking",
      ],
    ],
    ["a reviewer does not resolve", () => confirmed().edit(FIXED).read([fixed()]), ["F-001 confirmed, blocking"]],
    ["the evaluator resolves after a change", () => evaluate(confirmed().edit(FIXED)), ["F-001 resolved"]],
    ["not with no change", () => evaluate(confirmed()), ["F-001 confirmed, blocking"]],
    ["not after a change outside the scope", () => evaluate(confirmed().edit({ outside: "new" })), [
      "F-001 confirmed, blocking",
    ]],
    ["not once the fix is undone", () => evaluate(confirmed().edit(FIXED)).edit(BUGGY), ["F-001 confirmed, blocking"]],
    [
      "a duplicate in another place stays open",
      () =>
        withDuplicate().inAcceptance().rule("F-001", "confirmed", OWNER).rule("F-002", "duplicate", {
          ...OWNER,
          original: "F-001",
        }),
      ["F-001 confirmed, blocking", "F-002 confirmed, blocking"],
    ],
    [
      "the evaluator's finding takes the next id",
      () => withFix().inAcceptance().read([reportAt("a:1")], { reviewer: "evaluator" }),
      ["F-002 pending, blocking"],
    ],
  ],
  ({ status }) =>
    status.findings.map(({ id, disposition, blocking }) =>
      `${id} ${disposition.status}${blocking ? ", blocking" : ""}`
    ),
);

const backInLoop = (repo) => repo.under({ loop: "first", acceptance: null });

table("the loop shares its findings with an acceptance", [
  [
    "what the evaluator raised is open",
    () => backInLoop(changed().read().inAcceptance().read([reportAt("a:3")], { reviewer: "evaluator" })),
    "F-001 at a:3",
  ],
  [
    "what the owner confirmed is open, though it was dismissed",
    () => backInLoop(withDismissal().inAcceptance().rule("F-001", "confirmed", OWNER)),
    "F-001 at a:3",
  ],
  [
    "what is only outside the charter's scope stays open",
    () => backInLoop(withFinding().inAcceptance().rule("F-001", "out-of-scope", OWNER)),
    "F-001 at a:3",
  ],
  [
    "a dismissal of a gate's finding does not bind the acceptance",
    () => withLint().rule("F-001", "dismissed").inAcceptance().lint("a:3:Bad").read(),
    "F-002 at a:3",
  ],
]);

Deno.test("a dismissed finding comes before the owner with the person's reason", () => {
  const repo = withFinding().rule("F-001", "dismissed", { reason: "It is a name" }).inAcceptance();
  assert.match(repo.finding("F-001").disposition.because, /It is a name/);
});

Deno.test("a gate that repeats itself on the same content adds no fact", () => {
  assert.equal(withLint().lint("a:3:Bad").facts.length, withLint().facts.length);
});

Deno.test("no fact holds source text", () => {
  const repo = changed({ a: "a1 hunter2 a2" }).lint("a:2:Bad").read([reportAt("a:2")]).rule("F-001", "dismissed");
  repo.edit({ a: "a1 swordfish a2" }).read([fixed("F-002")]);
  assert.equal(repo.finding("F-002").hasFix, true);
  assert.doesNotMatch(JSON.stringify(repo.facts), /hunter2|swordfish/);
});
