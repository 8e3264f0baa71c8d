// When more rounds are unlikely to help.

import assert from "node:assert/strict";
import { findStall, sitsOnLastFix } from "../../lib/review/stall.ts";

/**
 * Each round has the places of the findings that it `raised`, and the lines of the file a that were `edited` before it.
 * Only the last round's findings are still open. They are numbered from F-1 in each round.
 */
function stallAfter(history) {
  const rounds = [];
  const status = { findings: [], blocking: [] };
  for (const { content = `content ${rounds.length}`, raised = [], edited, ...rest } of history) {
    const fix_lines = edited ? [["a", [edited]]] : [];
    const round = { snapshot_id: content, fix_lines, given_up: [], waved_on: false, ...rest };
    status.blocking = raised.map((place, at) => {
      const [file, line] = place.split(":");
      return { id: `F-${at + 1}`, first_seen: content, location: { file, line: line ? Number(line) : null } };
    });
    status.findings.push(...status.blocking);
    rounds.push(Object.freeze({ ...round, on_last_fix: sitsOnLastFix(round, status) }));
  }
  return findStall(Object.freeze(rounds), status, status.blocking)?.kind;
}

const raising = (...places) => places.map((place) => ({ raised: [place] }));
const onFix = (line, ...others) => ({ edited: [line, line + 2], raised: [`a:${line + 1}`, ...others] });
const THERE_AND_BACK = [{ content: "tabs" }, { content: "spaces" }, { content: "tabs", raised: ["a:1"] }];
const wavedOn = (history) => history.with(-1, { ...history.at(-1), waved_on: true });

for (
  const [name, history, expected] of [
    ["no round", [], undefined],
    ["a first round", raising("a:1"), undefined],
    ["findings in new places each round", raising("a:1", "a:40", "a:80", "b:1"), undefined],
    ["a producer that changed nothing", [{ raised: ["a:1"], given_up: ["F-1"] }], "no-change"],
    ["a finding that the producer has yet to try", [{ raised: ["a:1", "a:9"], given_up: ["F-1"] }], undefined],
    ["content that goes back", THERE_AND_BACK, "went-back"],
    ["one finding on the last fix", [...raising("a:1"), onFix(40)], undefined],
    ["two rounds in a row on the last fix", [...raising("a:1"), onFix(40), onFix(80)], "on-last-fix"],
    ["two such rounds with another between", [onFix(40), ...raising("a:1"), onFix(80)], undefined],
    ["a second such round that also finds something elsewhere", [onFix(40), onFix(80, "a:1")], undefined],
    [
      "findings on the fix's line numbers in another file",
      [onFix(40), { edited: [80, 82], raised: ["b:81"] }],
      undefined,
    ],
    ["a second round with nothing new", [onFix(40), { edited: [80, 82] }], undefined],
    ["two rounds in one region", raising("a:10", "a:11"), undefined],
    ["three rounds in one region", raising("a:10", "a:14", "a:12"), "same-region"],
    ["three rounds in one region, not in a row", raising("a:10", "a:11", "b:1", "a:12"), "same-region"],
    [
      "three findings in one region from one round",
      [...raising("b:1", "b:40"), { raised: ["a:1", "a:2", "a:3"] }],
      undefined,
    ],
    ["three rounds on one line number in three files", raising("a:10", "b:10", "c:10"), undefined],
    ["three rounds about a whole file", raising("a", "a", "a"), undefined],
    ["a region that has been left behind", raising("a:10", "a:11", "a:12", "a:80"), undefined],
    ["a person waving on content that went back", wavedOn(THERE_AND_BACK), undefined],
    ["a person waving on a region", wavedOn(raising("a:10", "a:11", "a:12")), undefined],
    [
      "the region again, a round after that",
      [...wavedOn(raising("a:10", "a:11", "a:12")), ...raising("a:13")],
      "same-region",
    ],
  ]
) {
  Deno.test(`after ${name}, the stall is: ${expected ?? "none"}`, () => assert.equal(stallAfter(history), expected));
}
