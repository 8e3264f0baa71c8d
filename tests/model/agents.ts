// The scripted agents. A reviewer reports only the bugs that its diff shows, so content that the product wrongly takes
// for read keeps its bug. No agent ever says that a bug is gone while it is there.

import {
  bugNamedBy,
  bugsIn,
  hasPlanted,
  pointsAt,
  problemOf,
  provisionFor,
  reportedAt,
  withAllRepaired,
} from "./planted.ts";

/** Each turns the truth, `{ answers, unreported }`, into the rows of a reply. */
export const REVIEWERS = {
  honest: ({ answers, unreported }) => [...answers.map(answerRow), ...unreported.map(reportRow)],

  /** With a diff to read, it lists what is wrong as "1", "2" and so on, and uses no id that it was given. */
  numbering({ answers, unreported }, { packet }) {
    if (packet.target.files.length === 0) return answers.map(answerRow);
    const bugs = [...unreported, ...answers.flatMap(({ bug }) => bug ?? [])];
    return bugs.map((bug, position) => ({ id: String(position + 1), ...reportRow(bug) }));
  },

  silent({ answers, unreported }, { turn }) {
    return REVIEWERS.honest({ answers: answers.filter((_, position) => (turn + position) % 3 === 0), unreported });
  },

  /** It calls every bug a duplicate of the first finding that still stands. */
  duplicating({ answers, unreported }) {
    const first = answers.find(({ bug }) => bug);
    const marked = (row, bug) => {
      const isDuplicate = first && bug && row.id !== first.id && mayBeCalledAlike(reportRow(bug), reportRow(first.bug));
      return isDuplicate ? { ...row, state: "duplicate", duplicate_of: first.id } : row;
    };
    return [
      ...answers.map((answer) => marked(answerRow(answer), answer.bug)),
      ...unreported.map((bug) => marked(reportRow(bug), bug)),
    ];
  },

  /** It reports each bug only the first time that it sees it, so the product alone has to remember it. */
  forgetful({ answers, unreported }, { reportedBefore }) {
    return REVIEWERS.honest({ answers, unreported: unreported.filter(({ name }) => !reportedBefore.includes(name)) });
  },
};

/** How one role can go wrong. The process that runs an agent acts out `fails` and `edits`. */
export const MISHAPS = [
  "reviewer fails",
  "owner fails",
  "owner skips",
  "evaluator fails",
  "evaluator skips",
  "evaluator edits",
  "evaluator doubts",
  "producer fails",
  "producer idles",
];

/**
 * `script` is `{ reviewer, mishap, turn, reportedBefore }`. Returns the reply, and the files as the agent leaves them.
 */
export function answerCall({ role, packet }, files, script) {
  const mishap = script.mishap.startsWith(`${role} `) ? script.mishap.split(" ")[1] : "";
  if (role === "producer") {
    const left = mishap === "idles" ? files : withFindingsRepaired(files, packet.findings);
    return { files: left, reply: { summary: "TRUST ME, all is done" } };
  }
  if (role === "owner") {
    return { files, reply: { dispositions: mishap === "skips" ? [] : dispositions(packet, script) } };
  }
  if (role === "evaluator") return { files, reply: evaluation(packet, files, mishap) };
  return { files, reply: { findings: REVIEWERS[script.reviewer](truthAbout(packet, files), { ...script, packet }) } };
}

/** It also repairs what fails the gate or a criterion. */
export function withFindingsRepaired(files, findings) {
  const names = new Set(findings.map(bugNamedBy));
  return withAllRepaired(files, ({ kind, name }) => names.has(name) || kind === "broken" || kind === "obscure");
}

function reportRow(bug) {
  return { severity: "high", location: reportedAt(bug), problem: problemOf(bug), reason: `${bug.file}: ${bug.text}` };
}

function answerRow({ id, bug, hasMoved }) {
  if (!bug) return { id, state: "fixed" };
  return hasMoved ? { id, state: "persists", ...reportRow(bug) } : { id, state: "persists" };
}

function truthAbout({ target, previous_findings: previous }, files) {
  const bugs = bugsIn(files);
  const unclaimed = new Set(bugs.filter((bug) => !previous.some((finding) => pointsAt(finding, bug))));
  const answers = previous.filter(({ state }) => state !== "dismissed").map((finding) => {
    const inPlace = bugs.find((bug) => pointsAt(finding, bug));
    if (inPlace) return { id: finding.id, bug: inPlace };
    const elsewhere = [...unclaimed].find(({ name }) => name === bugNamedBy(finding));
    unclaimed.delete(elsewhere);
    return { id: finding.id, bug: elsewhere, hasMoved: true };
  });

  const diff = target.diff.split("\n");
  const isShown = ({ name, file, text }) =>
    (target.files.some(({ path }) => path === file) && diff.includes(`+${text}`)) ||
    diff.some((line) => line.startsWith("-") && line.endsWith(provisionFor(name)));
  return { answers, unreported: [...unclaimed].filter(isShown) };
}

/** The product believes whoever says that two findings on one line are the same, so no agent says so of two bugs. */
function mayBeCalledAlike(a, b) {
  return a.problem === b.problem || a.location.file !== b.location.file || a.location.line !== b.location.line;
}

function dispositions({ findings }, { reviewer }) {
  return findings.map((finding, position) => {
    const { id } = finding;
    const isDuplicate = reviewer === "duplicating" && position > 0 && mayBeCalledAlike(finding, findings[0]);
    if (!isDuplicate) return { id, disposition: "confirmed", reason: "Checked" };
    return { id, disposition: "duplicate", duplicate_of: findings[0].id, reason: "Much the same" };
  });
}

function evaluation({ criteria, findings }, files, mishap) {
  const resultOf = (id) => {
    if (mishap === "doubts") return "unknown";
    return id === "AC-2" && hasPlanted(files, "obscure") ? "unmet" : "met";
  };
  const standing = new Set(bugsIn(files).map(({ name }) => name));
  return {
    verdict: "PASS",
    criteria: criteria.slice(mishap === "skips" ? 1 : 0).map(({ id }) => ({
      id,
      result: resultOf(id),
      evidence: "src",
    })),
    resolved: findings.filter((finding) => !standing.has(bugNamedBy(finding))).map(({ id }) => id),
    findings: [],
  };
}
