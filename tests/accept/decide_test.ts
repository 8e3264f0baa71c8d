// The verdict that follows from a round's evidence.

import assert from "node:assert/strict";
import { decideVerdict, independenceOf, judgeCriteria, obstaclesIn } from "../../lib/accept/verdict/decide.ts";
import { MemoryRepository, reportAt } from "../support/in_memory.ts";

const unread = () => new MemoryRepository({}, { a: "bug" }).inAcceptance();
const withFinding = (severity) => unread().read([reportAt("a:1", { severity })]);
const ruled = (decision, by = "owner") => withFinding().rule("F-001", decision, { by });

/** Unless told otherwise, all is well. AC-1 names the gate `tests`, and AC-2 is the evaluator's alone. */
function evidenceOf(
  { gates = { tests: "passed" }, results = ["met", "met"], by = "agent", repo = unread().read(), ...terms } = {},
) {
  const { required = [], allowsDegraded = false, gatesAlone = false } = terms;
  const criteria = [{ id: "AC-1", text: "It adds", gates: ["tests"] }];
  if (!gatesAlone) criteria.push({ id: "AC-2", text: "It is explained", gates: [] });
  const judged = results?.map((result, at) => ({ id: `AC-${at + 1}`, result, evidence: "Seen" }));
  return {
    terms: { criteria, allows_degraded: allowsDegraded, profile: { required_gates: required } },
    gates: Object.entries(gates).map(([id, outcome]) => ({ id, outcome, blocking: true, reason: null })),
    evaluation: judged ? { by, criteria: judged } : null,
    status: repo.status,
    gatesAlone,
  };
}

/** `earlier` are the rounds before this one, each as its obstacles or as what differs from a usual round. */
function verdictOn(evidence, { earlier = [], last = {}, max_rounds = 9, extended_at = 0 } = {}) {
  const rounds = [...earlier, { obstacles: obstaclesIn(evidence), ...last }].map((round) => ({
    counts: true,
    free: false,
    idle_repairs: 0,
    ...Array.isArray(round) ? { obstacles: round } : round,
  }));
  const { verdict, blocker, reason, next } = decideVerdict(evidence, { rounds, max_rounds, extended_at }, "Commit it");
  assert.ok(reason);
  assert.match(next, verdict === "PASS" ? /^Commit it$/ : /rereview accept /);
  return blocker ? `${verdict} ${blocker}` : verdict;
}

const ALONE = { gatesAlone: true, results: null, repo: unread() };

for (
  const [name, given, expected] of [
    ["every criterion met", {}, "PASS"],
    ["a gate that passed with remarks", { gates: { tests: "warned" } }, "PASS"],
    ["an unmet criterion", { results: ["met", "unmet"] }, "FAIL"],
    ["a passed gate whose criterion the evaluator finds unmet", { results: ["unmet", "met"] }, "FAIL"],
    ["a failed gate whose criterion the evaluator finds met", { gates: { tests: "failed" } }, "FAIL"],
    ["a failed gate that no criterion names", { gates: { tests: "passed", lint: "failed" } }, "FAIL"],
    ["one criterion unmet and one unknown", { results: ["unknown", "unmet"] }, "FAIL"],
    ["an unknown criterion", { results: ["met", "unknown"] }, "BLOCKED evidence"],
    ["a criterion that the evaluator skipped", { results: ["met"] }, "BLOCKED evidence"],
    ["no evaluation", { results: null }, "BLOCKED evidence"],
    ["a criterion's gate that did not run", { gates: {} }, "BLOCKED evidence"],
    ["a criterion's gate that was skipped", { gates: { tests: "skipped" } }, "BLOCKED evidence"],
    ["a criterion's gate that broke", { gates: { tests: "errored" } }, "BLOCKED evidence"],
    ["a gate of the profile that did not run", { required: ["docs"] }, "BLOCKED evidence"],
    ["a change that no reviewer has read", { repo: unread() }, "BLOCKED evidence"],
    ["a finding that no owner has decided on", { repo: withFinding() }, "BLOCKED awaiting"],
    ["a confirmed finding", { repo: ruled("confirmed") }, "FAIL"],
    ["a confirmed finding too mild to block", { repo: withFinding("low").rule("F-001", "confirmed") }, "PASS"],
    ["a rejected finding", { repo: ruled("rejected") }, "PASS"],
    ["a finding outside the scope", { repo: ruled("out-of-scope") }, "PASS"],
    ["a finding that only the reviewer calls fixed", {
      repo: ruled("confirmed").edit({ a: "sound" }).read([{ id: "F-001", state: "fixed" }]),
    }, "FAIL"],
    ["a gate's open finding", { repo: unread().read().lint("a:1:Bad") }, "FAIL"],
    ["an evaluator in the agent's own shell", { by: "self" }, "BLOCKED independence"],
    ["a reviewer in the agent's own shell", { repo: unread().read([], { by: "self" }) }, "BLOCKED independence"],
    ["an owner in the agent's own shell", { repo: ruled("rejected", "self") }, "BLOCKED independence"],
    ["degraded independence that the charter allows", { by: "self", allowsDegraded: true }, "PASS"],
    ["degraded independence and an unmet criterion", { by: "self", results: ["met", "unmet"] }, "FAIL"],
    ["gates alone, which pass", ALONE, "PASS"],
    ["gates alone, which fail", { ...ALONE, gates: { tests: "failed" } }, "FAIL"],
    ["gates alone, which did not run", { ...ALONE, gates: {} }, "BLOCKED evidence"],
    ["gates alone, and an open finding of the loop", { ...ALONE, repo: withFinding() }, "BLOCKED awaiting"],
  ]
) {
  Deno.test(`with ${name}, the verdict is ${expected}`, () => assert.equal(verdictOn(evidenceOf(given)), expected));
}

const SAME = ["AC-2"];

// In the present round, AC-2 is unmet.
for (
  const [name, budget, expected] of [
    ["rounds to spare", { max_rounds: 2 }, "FAIL"],
    ["the last round", { max_rounds: 2, earlier: [["AC-1"]] }, "BLOCKED limit"],
    ["an earlier round that did not count", { max_rounds: 2, earlier: [{ counts: false, obstacles: null }] }, "FAIL"],
    [
      "an earlier round that only returned to a PASS",
      { max_rounds: 2, earlier: [{ free: true, obstacles: [] }] },
      "FAIL",
    ],
    ["an earlier PASS, which resets nothing", { max_rounds: 2, earlier: [[]] }, "BLOCKED limit"],
    ["one round with no progress", { earlier: [SAME] }, "FAIL"],
    ["two rounds with no progress", { earlier: [SAME, SAME] }, "BLOCKED no-progress"],
    ["an obstacle gone each round", { earlier: [["F-001", "F-002", "AC-2"], ["F-002", "AC-2"]] }, "FAIL"],
    ["progress between two idle rounds", { earlier: [["F-001", "AC-2"], ["F-001", "AC-2"], SAME] }, "FAIL"],
    ["one repair that changed nothing", { last: { idle_repairs: 1 } }, "FAIL"],
    ["two repairs that changed nothing", { last: { idle_repairs: 2 } }, "BLOCKED no-progress"],
    ["an idle round and an idle repair", { earlier: [SAME], last: { idle_repairs: 1 } }, "BLOCKED no-progress"],
    ["one idle round after an extension", { earlier: [SAME, SAME, SAME], extended_at: 3 }, "FAIL"],
    [
      "two idle rounds after an extension",
      { earlier: [SAME, SAME, SAME, SAME], extended_at: 3 },
      "BLOCKED no-progress",
    ],
  ]
) {
  Deno.test(`an unmet criterion with ${name} is ${expected}`, () => {
    assert.equal(verdictOn(evidenceOf({ results: ["met", "unmet"] }), budget), expected);
  });
}

Deno.test("the last round can still PASS, even after idle ones", () => {
  assert.equal(verdictOn(evidenceOf(), { max_rounds: 4, earlier: [SAME, SAME, SAME] }), "PASS");
});

Deno.test("a criterion is as bad as the worst of its gate and the evaluator", () => {
  const rows = {
    passed: { met: "met", unknown: "unknown", unmet: "unmet" },
    skipped: { met: "unknown", unknown: "unknown", unmet: "unmet" },
    failed: { met: "unmet", unknown: "unmet", unmet: "unmet" },
  };
  for (const [tests, byResult] of Object.entries(rows)) {
    for (const [result, expected] of Object.entries(byResult)) {
      const [criterion] = judgeCriteria(evidenceOf({ gates: { tests }, results: [result, "met"] }));
      assert.equal(criterion.result, expected, `${tests}, ${result}`);
    }
  }
});

Deno.test("a verdict says how independent its roles were", () => {
  const cases = [{}, { repo: ruled("rejected", "person") }, { by: "self" }, ALONE, { results: null }];
  assert.deepEqual(cases.map((given) => independenceOf(evidenceOf(given))), [
    "full",
    "full",
    "degraded",
    "gates-only",
    null,
  ]);
});
