import assert from "node:assert/strict";
import { NO_PROPOSALS, propose } from "../../lib/report/rules/suggest.ts";
import { scenario } from "../support/sandbox.ts";

function patch(path, sign, lines) {
  return `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@\n${sign}${lines.join(`\n${sign}`)}\n`;
}

/** Three records whose review removed a call of console.log, and two with no such line. */
function writeRows(box) {
  const logging = `console.log("${"a".repeat(40)}!");`;
  return ["a.js", "b.js", "c.js", "d.md", "e.md"].map((file) => {
    const isCode = file.endsWith(".js");
    const { root } = box.at(file).write({
      "agent.patch": patch(file, "+", isCode ? ["run();", logging] : ["One"]),
      "review.patch": isCode ? patch(file, "-", [logging]) : patch(file, "+", ["Two"]),
    });
    return { id: file, folder: root, follow_up_commits: [] };
  });
}

scenario("a model's pattern is backtested, under a time limit, and a derived one takes its place", async (box) => {
  const rows = writeRows(box);
  const members = rows.slice(0, 3).map((row) => ({ row, record: row.id, file: row.id, summary: "Logs", lines: 1 }));
  const suggest = async (pattern) => {
    const warnings = [];
    const group = { title: "Logging", remedy: "Use the logger", kind: "pattern", pattern, members };
    const [{ proposal }] = await propose([group], { rows, adopted: [], earlier: NO_PROPOSALS, minCount: 2, warnings });
    return { proposal, warnings };
  };
  const { proposal, warnings } = await suggest("\\(");
  assert.deepEqual([proposal.backtest, warnings], [{ records: 5, first_versions_caught: 3, fires_on_accepted: 3 }, []]);
  for (const [pattern, why] of [["never", /caught nothing/], ["(", /does not compile/], ["(a+)+$", /takes over/]]) {
    const { proposal, warnings } = await suggest(pattern);
    assert.match(warnings[0], why);
    assert.deepEqual([proposal.pattern, proposal.paths], ["(?<![\\w$.])console\\.log\\(", ["**/*.js"]]);
  }
});
