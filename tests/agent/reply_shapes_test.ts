// What comes of each shape in which a model may write its review.

import assert from "node:assert/strict";
import { takeReply } from "../../lib/agent/ask.ts";
import { parseReviewerReply, readableFindings } from "../../lib/review/packets/reply.ts";

const bug = { severity: "high", location: { file: "a.py", line: 11 }, problem: "BUG1", reason: "It says so" };
const other = { ...bug, location: { file: "b.py", line: 2 }, problem: "BUG2" };
const json = JSON.stringify;
const review = (...findings) => json({ findings });
const fenced = (text, language = "json") => `\`\`\`${language}\n${text}\n\`\`\``;
const withBug = (changes) => review({ ...bug, ...changes });
const emptyWith = (keys) => json({ findings: [], ...keys });

const BUG1 = "high a.py:11 BUG1";
const BUG2 = "high b.py:2 BUG2";

/** The reply stands as a whole, with these findings. */
const WHOLE = {
  "bare JSON": [review(bug), BUG1],
  "a fence": [fenced(review(bug)), BUG1],
  "a fence with no language": [fenced(review(bug), ""), BUG1],
  "a fence that is never closed": [`\`\`\`json\n${review(bug)}`, BUG1],
  "a byte order mark and CRLF": [`\uFEFF${json({ findings: [bug] }, null, 2).replaceAll("\n", "\r\n")}\r\n`, BUG1],
  "prose before": [`Here is my review:\n${review(bug)}`, BUG1],
  "prose after": [`${review(bug)}\nI hope that helps.`, BUG1],
  "prose around a fence": [`Here:\n\n${fenced(review(bug))}\nThat's all.`, BUG1],
  "prose with braces, brackets and a quote": [`In "f() { x[] = {a: 1} I saw:\n${review(bug)}`, BUG1],
  "prose with other JSON": [`The config is {"strict": true}.\n${review(bug)}`, BUG1],
  "a fence and braces inside a string": [fenced(withBug({ reason: "```js\n} ]\n```" })), BUG1],
  "thinking with a draft": [`<think>Perhaps ${review()}? No.</think>\n${review(bug)}`, BUG1],
  "tags around it": [`<answer>${review(bug)}</answer>`, BUG1],
  "the same object twice": [`${review(bug)}\n${fenced(review(bug))}`, BUG1],
  "trailing commas": [`{"findings": [${json(bug)},],}`, BUG1],
  "comments": [`{ // my review\n"findings": [/* one */ ${json(bug)}]}`, BUG1],
  "a bare list": [json([bug, other]), BUG1, BUG2],
  "a bare finding": [json(bug), BUG1],
  "the object inside a list": [`[${review(bug)}]`, BUG1],
  "the object under a key": [json({ review: { findings: [bug] } }), BUG1],
  "the object as a string": [json(review(bug)), BUG1],
  "the object in a CLI's envelope": [json({ type: "result", result: review(bug) }), BUG1],
  "the list as a string": [json({ findings: json([bug]) }), BUG1],
  "one finding in place of the list": [json({ findings: bug }), BUG1],
  "the list under issues": [json({ issues: [bug] }), BUG1],
  "a capital in the key": [json({ Findings: [bug] }), BUG1],
  "a verdict beside a finding": [json({ findings: [bug], verdict: "approve" }), BUG1],
  "risks as a word": [json({ findings: [bug], residual_risks: "none" }), BUG1],
  "an error that says none": [json({ findings: [bug], error: "none" }), BUG1],
  "a severity in capitals": [withBug({ severity: "HIGH" }), BUG1],
  "the severity major": [withBug({ severity: "major" }), BUG1],
  "the severity minor": [review(bug, { ...other, severity: "minor" }), BUG1, "low b.py:2 BUG2"],
  "two severities": [withBug({ severity: "medium/high" }), BUG1],
  "an unknown severity": [withBug({ severity: "not low" }), "null a.py:11 BUG1"],
  "a number for the severity": [withBug({ severity: 1 }), "null a.py:11 BUG1"],
  "no severity": [withBug({ severity: undefined }), "null a.py:11 BUG1"],
  "no reason": [withBug({ reason: undefined }), BUG1],
  "a list of reasons": [withBug({ reason: ["one", "two"] }), BUG1],
  "no location": [withBug({ location: undefined }), "high null:null BUG1"],
  "a location as text": [withBug({ location: "a.py:11-14" }), BUG1],
  "a list of locations": [withBug({ location: [bug.location, other.location] }), BUG1],
  "a line as a range": [withBug({ location: { file: "a.py", line: "11-14" } }), BUG1],
  "a line that is no number": [withBug({ location: { file: "a.py", line: "N/A" } }), "high a.py:null BUG1"],
  "a negative line": [withBug({ location: { file: "a.py", line: -1 } }), "high a.py:null BUG1"],
  "other names for the fields": [review({ priority: "P1", path: "a.py", line: 11, title: "BUG1", body: "So" }), BUG1],
  "its own id and state": [withBug({ id: 1, state: "confirmed" }), BUG1],
  "an empty list": [review()],
  "an empty list in a fence": [fenced(review())],
  "an empty list with nulls": [emptyWith({ residual_risks: null, error: null })],
  "an empty list with approval": [emptyWith({ verdict: "approve", summary: "A small rename" })],
  "an empty list with an approving summary": [emptyWith({ summary: "Looks good. No security issues were found." })],
  "an empty list with a neutral summary": [emptyWith({ summary: "Reviewed the rename in a.py." })],
  "an empty list with labels": [emptyWith({ packet_id: "sha256:12ab", model: "Some Model 2", summary: "ok" })],
  "an empty list with counts of zero": [emptyWith({ counts: { critical: 0, high: 0 }, safe: true })],
  "an empty list with a risk": [emptyWith({ residual_risks: ["I could not read the callers of parse"] })],
  "a request for changes beside its cause": [json({ findings: [bug], verdict: "request_changes" }), BUG1],
  "one reply for every role": [emptyWith({
    criteria: [{ id: "AC-1", result: "met", evidence: "Seen" }],
    changes: [{ file: "a.js", category: "naming", summary: "s", evidence: "e", root_cause: "r", avoidable_by: "none" }],
    themes: [{ title: "Names", records: ["1"], remedy: "Use whole words" }],
    resolved: ["F-001"],
    dispositions: [{ id: "F-001", disposition: "confirmed", reason: "Seen" }],
    summary: "Repaired",
  })],
  "an empty list with what was read": [emptyWith({ files_reviewed: ["a.py"] })],
};

/** The reply is refused with this fault, and these findings are kept. */
const REFUSED = {
  "nothing": ["\n", /it is empty/],
  "only prose": ["Looks good to me!", /not JSON: Looks good/],
  "an empty object": ["{}", /not JSON|findings/],
  "null for the list": [json({ findings: null }), /findings/],
  "a bare empty list": ["[]", /shape/],
  "an empty list after prose": [`Line 11 divides by zero.\n${review()}`, /other text: Line 11/],
  "an empty list before prose": [`${fenced(review())}\nI could not open the diff.`, /other text/],
  "an empty list with a comment": ['{"findings": [ /* line 11 is wrong */ ]}', /other text/],
  "an empty list in a CLI's envelope": [json({ is_error: true, result: review() }), /quoted/],
  "only fixes, amid prose": [`But line 9 is wrong. ${review({ id: "F-001", state: "fixed" })}`, /other text/],
  "a request for changes": [emptyWith({ verdict: "request_changes" }), /request_changes/],
  "a verdict that is not understood": [emptyWith({ status: "meh" }), /meh/],
  "approval withheld": [emptyWith({ approved: false }), /approved/],
  "a nested objection": [emptyWith({ meta: { decision: "reject" } }), /reject/],
  "an objection in a summary": [emptyWith({ summary: "I could not read the diff" }), /could not read/],
  "a defect in a summary": [emptyWith({ summary: "The loop skips the last element." }), /skips the last/],
  "a defect in one word": [emptyWith({ summary: "Deadlock" }), /Deadlock/],
  "a defect in a nested text": [emptyWith({ review: { text: "It drops the table." } }), /drops the table/],
  "approval with a reservation": [emptyWith({ summary: "Looks good, but it drops the table." }), /drops the table/],
  "approval beside a defect": [emptyWith({ verdict: "approve", note: "SQL injection on line 3" }), /injection/],
  "a count of defects": [emptyWith({ critical: 2 }), /critical/],
  "safety denied": [emptyWith({ safe: false }), /safe/],
  "an unread diff as a risk": [emptyWith({ residual_risks: ["I could not read the diff"] }), /could not read/],
  "an unread diff beside a finding": [json({ findings: [bug], note: "The diff was cut" }), /was cut/, BUG1],
  "a refusal beside a nit": [
    json({ findings: [{ ...bug, severity: "low" }], summary: "Do not merge: it drops the table" }),
    /drops the table/,
    "low a.py:11 BUG1",
  ],
  "an unmet criterion": [emptyWith({ criteria: [{ id: "AC-1", result: "unmet" }] }), /second list/],
  "an error": [emptyWith({ error: "The diff is cut" }), /could not review: The diff is cut/],
  "a second list of words": [emptyWith({ notes: ["Line 11 is wrong"] }), /second list/],
  "a second list of findings": [emptyWith({ issues: [bug] }), /under "issues"/, BUG1],
  "a second list beside a finding": [json({ findings: [bug], nits: [other] }), /under "nits"/, BUG1, BUG2],
  "the key twice": [`{"findings": [${json(bug)}], "findings": []}`, /twice/, BUG1],
  "an empty object after a full one": [`${review(bug)}\n${review()}`, /2 JSON values/, BUG1],
  "a finding to a line": [`${json(bug)}\n${json(other)}`, /2 JSON values/, BUG1, BUG2],
  "an error beside a finding": [json({ findings: [bug], error: "Half was cut" }), /could not review/, BUG1],
  "a finding as a sentence": [review(bug, "b.py is wrong too"), /findings\.1/, BUG1],
  "a finding with no problem": [review({ severity: "high" }, other), /"problem" is missing/, BUG2],
  "an answer with an unknown state": [review({ id: "F-001", state: "maybe" }, bug), /must be one of/, BUG1],
  "cut short between findings": [review(bug, other).slice(0, -2), /cut short/, BUG1, BUG2],
  "cut short inside a problem": [review(bug, other).replace(/UG2.*/, ""), /cut short/, BUG1],
  "single quotes": [review(bug).replaceAll('"', "'"), /not valid JSON/, BUG1],
  "keys without quotes": [review(bug).replace(/"(\w+)":/g, "$1:"), /not valid JSON/, BUG1],
  "a line break inside a string": [review(bug).replace("It says", "It\nsays"), /not valid JSON|cut short/, BUG1],
  "an empty list that is cut short": ['{"findings": [', /cut short/],
};

function describe({ details: { severity, location, problem } }) {
  return `${severity} ${location.file}:${location.line} ${problem}`;
}

function take(text) {
  return takeReply({
    role: "reviewer",
    read: (reply) => parseReviewerReply(reply).rows.map(describe),
    keep: (values) => ({ findings: readableFindings(values).rows.map(describe) }),
  }, text);
}

for (const [shape, [text, ...findings]] of Object.entries(WHOLE)) {
  Deno.test(`a reply is read whole: ${shape}`, async () => assert.deepEqual(await take(text), { reply: findings }));
}

for (const [shape, [text, fault, ...findings]] of Object.entries(REFUSED)) {
  Deno.test(`a reply is refused: ${shape}`, async () => {
    const taken = await take(text);
    assert.match(taken.fault ?? "It was taken", fault);
    assert.deepEqual(taken.kept.findings, findings);
  });
}

Deno.test("no start of a reply with a finding is taken for a whole one", async () => {
  const text = json({ residual_risks: [], findings: [bug, other] }, null, 1);
  for (let length = 0; length < text.length; length++) assert.ok((await take(text.slice(0, length))).fault, length);
});

Deno.test("deep or endless brackets are refused", async () => {
  for (const text of ['{"findings":'.repeat(50_000), "[{".repeat(200_000), `${"[".repeat(9999)}${"]".repeat(9999)}`]) {
    assert.ok((await take(text)).fault);
  }
});
