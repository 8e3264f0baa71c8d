// The memory that `import` takes does not grow with a transcript, or with its longest line. Each transcript lies in
// its sandbox, and is deleted with it.

import assert from "node:assert/strict";
import { Past } from "../support/past_sessions.ts";
import { numbered, scenario } from "../support/sandbox.ts";

const MB = 1_000_000;
const TRANSCRIPT_BYTES = 1024 ** 3;

/** Runs `import`, and returns its JSON with the peak of its resident memory, which the kernel reports at its exit. */
function importMeasured(repo) {
  const probe = repo.box.at(".").write({
    "peak.js": `const exit = Deno.exit;
      const report = () => console.error(/VmHWM.*/.exec(Deno.readTextFileSync("/proc/self/status"))[0]);
      Deno.exit = (code) => (report(), exit(code));
      addEventListener("unload", report);`,
  }).path("peak.js");
  // Deno lets a program read /proc only with every permission.
  const { code, json, stderr } = repo.exec([...repo.box.argv(["-A", "--preload", probe]), "import", "--json"]);
  assert.equal(code, 0, stderr);
  const peak = Number(/VmHWM:\s*(\d+) kB/.exec(stderr)[1]) * 1024;
  console.log(`peak: ${Math.round(peak / MB)} MB`);
  assert.ok(peak < 200 * MB, `${peak} bytes`);
  return json;
}

/** Appends what `nextLines` gives until the transcript is full. */
function fill(session, nextLines) {
  for (let round = 0; Deno.statSync(session.path).size < TRANSCRIPT_BYTES; round++) session.append(...nextLines(round));
}

function withGigabyte(name, agent, grow, check = ({ warnings }) => assert.deepEqual(warnings, [])) {
  scenario(`import: 1 GB of ${name} takes under 200 MB`, (box) => {
    const past = new Past(box, { "a.js": numbered(20) });
    const session = past.session(agent).say("Add").edit("a.js", "line 5\n", "line 5\nalpha\nbeta\n");
    grow(session, past);
    session.say("Not beta").edit("a.js", "beta", "gamma");
    past.commit();
    const result = importMeasured(past.repo);
    assert.deepEqual([result.corrections.written, result.corrections.corrected], [3, 1]);
    check(result);
  });
}

const output = (text) => ({ timestamp: new Date().toISOString(), type: "response_item", payload: { output: text } });

withGigabyte("short lines", "codex", (session) => {
  const lines = Array(2000).fill(JSON.stringify(output(numbered(100))));
  fill(session, () => lines);
});

withGigabyte("lines of 1 to 200 MB", "codex", (session) => {
  const lines = [1, 5, 30, 200].map((size) => JSON.stringify(output('say "é"\n\\'.repeat(size * MB / 14))));
  fill(session, () => lines);
});

withGigabyte("long lines of short strings", "codex", (session) => {
  const lines = [1, 2, 3.5, 40].map((size) => JSON.stringify(output(Array(size * 50_000).fill({ text: "a line €" }))));
  fill(session, () => lines);
}, ({ unread }) => assert.match(unread.lines[0].why, /over \d+ MiB/));

withGigabyte("edits that each hold a large file", "gemini", (session, past) => {
  const { repo } = past;
  const [first, ...versions] = [0, 1, 2].map((version) => `${numbered(30_000)}version ${version}\n`);
  const start = repo.read("a.js");
  repo.git("checkout", "-q", "a.js");
  past.commit({ "large.txt": first });
  repo.write({ "a.js": start, "large.txt": `${numbered(30_000)}` });
  let before = first;
  const record = (after, diff) => {
    const timestamp = new Date(past.now += 1000).toISOString();
    const fileDiff = `@@ -30001,1 +30001,${diff.length - 1} @@\n${diff.join("")}`;
    const resultDisplay = { filePath: repo.path("large.txt"), originalContent: before, newContent: after, fileDiff };
    before = after;
    return {
      type: "gemini",
      timestamp,
      toolCalls: [{ id: timestamp, name: "replace", status: "success", timestamp, resultDisplay }],
    };
  };
  const lastLine = (text) => text.slice(text.lastIndexOf("version"));
  fill(
    session,
    (round) => [record(versions[round % 2], [`-${lastLine(before)}`, `+${lastLine(versions[round % 2])}`])],
  );
  session.append(record(numbered(30_000), [`-${lastLine(before)}`]));
}, ({ edits, warnings }) => assert.deepEqual([edits.imported > 1000, edits.not_rebuilt, warnings], [true, 0, []]));
