// Content and evidence as plain values, for tables of the rules that do no I/O. There is no git here and no process.

import { createHash } from "node:crypto";
import { findingIdsIn } from "../../lib/evidence/fact_keys.ts";
import { findingNumber } from "../../lib/evidence/finding_ids.ts";
import { gateReportOf } from "../../lib/evidence/gate_findings.ts";
import { recordGateRuns } from "../../lib/evidence/record_gate_runs.ts";
import { recordReading } from "../../lib/evidence/record_reading.ts";
import { recordRuling } from "../../lib/evidence/record_ruling.ts";
import { computeStatus } from "../../lib/evidence/status.ts";

const LINES_BY_OID = new Map();

function digest(value) {
  return createHash("sha1").update(JSON.stringify(value)).digest("hex");
}

/** A file is an array of lines, or a string in which a space stands for each line break. Null is no file. */
export function versionOf(file) {
  if (file === null || file === undefined) return null;
  const lines = typeof file === "string" ? file.split(" ") : file;
  const oid = digest(lines);
  LINES_BY_OID.set(oid, lines);
  return { mode: "100644", oid };
}

/** The hunks of a shortest diff. */
export function hunksOf(from, to) {
  // common[i][j] is how many lines the two share from those positions on.
  const common = Array.from({ length: from.length + 1 }, () => new Array(to.length + 1).fill(0));
  for (let i = from.length - 1; i >= 0; i--) {
    for (let j = to.length - 1; j >= 0; j--) {
      common[i][j] = from[i] === to[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const hunks = [];
  for (let at = 0, newAt = 0; at < from.length || newAt < to.length; at++, newAt++) {
    const hunk = { at, removed: 0, newAt, added: 0 };
    while (from[at] !== to[newAt]) {
      const removes = newAt === to.length || (at < from.length && common[at + 1][newAt] >= common[at][newAt + 1]);
      if (removes) hunk.removed = ++at - hunk.at;
      else hunk.added = ++newAt - hunk.newAt;
    }
    if (hunk.removed + hunk.added > 0) hunks.push(hunk);
  }
  return hunks;
}

/** The subject that has `edits` on top of `base`. The files in `pruned` are versions that are no longer stored. */
export function subjectOf(base, edits, { target = null, pruned = [] } = {}) {
  const files = { ...base, ...edits };
  const changes = Object.keys(files).sort()
    .map((path) => ({ path, from: versionOf(base[path]), to: versionOf(files[path]) }))
    .filter(({ from, to }) => from?.oid !== to?.oid);
  const lines = ({ oid }) => pruned.some((file) => versionOf(file).oid === oid) ? undefined : LINES_BY_OID.get(oid);
  return {
    id: digest([base, changes, target]),
    base: digest(base),
    target,
    changes,
    changeOf: (path) => changes.find((change) => change.path === path),
    versionAt: (path) => versionOf(files[path]),
    hasFolder: (folder) => Object.keys(files).some((path) => files[path] && path.startsWith(`${folder}/`)),
    renamedTo: (_path, { oid }) => changes.find(({ from, to }) => !from && to.oid === oid)?.path,
    lines,
    hunks(from, to) {
      const [before, after] = [from, to].map((version) => version ? lines(version) : []);
      return before && after && hunksOf(before, after);
    },
  };
}

/** A row of a reply that describes a problem at `place`, which is FILE:LINE. */
export function reportAt(place, { problem = `Wrong at ${place}`, severity = "high", ...row } = {}) {
  const [file, line] = place.split(":");
  const location = { file, line: line ? Number(line) : null };
  return { ...row, report: { severity, problem, reason: "A reason", suggestion: null, location, span: 1 } };
}

export function reviewer(id, { basis = "rules", covers = () => true } = {}) {
  return { id, basis, covers };
}

/** One repository's evidence, and the content and the policy that it is asked about. */
export class MemoryRepository {
  facts = [];
  gates = [];
  doubted = new Set();
  policy = {
    worktree: "first",
    loop: "first",
    blockAt: "medium",
    reviewers: [reviewer("standards")],
    counts: () => true,
    readAfter: 0,
    acceptance: null,
  };

  constructor(base, edits = {}) {
    this.on(base, edits);
  }

  /** Other content, on another base. */
  on(base, edits, options) {
    this.base = base;
    this.edits = edits;
    this.subject = subjectOf(base, edits, options);
    return this;
  }

  edit(edits) {
    return this.on(this.base, { ...this.edits, ...edits });
  }

  /** Another branch, with a loop of its own. */
  switchTo(loop, edits, base = this.base) {
    return this.under({ loop }).on(base, edits);
  }

  under(policy) {
    this.policy = { ...this.policy, ...policy };
    return this;
  }

  inAcceptance(id = "acceptance") {
    return this.under({ loop: id, acceptance: { id, inScope: (path) => !path.startsWith("outside") } });
  }

  get evidence() {
    const { facts, doubted, gates } = this;
    const ids = facts.flatMap((fact) => fact.reported?.map(({ finding }) => finding.id) ?? findingIdsIn(fact));
    return { facts, doubted, gates, newestLost: 0, lastFindingNumber: Math.max(0, ...ids.map(findingNumber)) };
  }

  get status() {
    return computeStatus(this.subject, this.evidence, this.policy);
  }

  finding(id) {
    return this.status.findings.find((finding) => finding.id === id);
  }

  /** The reviewer reads what it has yet to read, is asked about its open findings, and replies with `rows`. */
  read(rows = [], { reviewer = "standards", by = "agent", resolved, ...receipt } = {}) {
    const { findings, coverage } = this.status;
    const unread = coverage.find((entry) => entry.reviewer === reviewer)?.unread ?? [];
    const idsOf = (isWanted) => findings.filter(isWanted).map(({ id }) => id);
    const { reading, warnings } = recordReading(this.#recording(), {
      by,
      rows,
      resolved,
      receipt: {
        packet_id: `packet ${this.facts.length}`,
        snapshot_id: this.subject.id,
        reviewer,
        basis: this.policy.reviewers.find(({ id }) => id === reviewer)?.basis ?? "charter",
        read: unread.map(({ path, buildsOn }) => ({ path, builds_on: buildsOn })),
        unshown: [],
        parts: [],
        asked: idsOf(({ open, source }) => open && source === reviewer),
        told: idsOf(({ dismissed }) => dismissed),
        ...receipt,
      },
    });
    this.warnings = warnings;
    return this.#add([reading]);
  }

  rule(id, decision, { by = "person", reason = "Meant", original } = {}) {
    const ruling = { finding: this.finding(id), decision, by, reason, original: original && this.finding(original) };
    return this.#add([recordRuling(this.#recording(), [ruling])]);
  }

  /** The gate `lint` gives a verdict. Each diagnostic is FILE:LINE:MESSAGE. */
  lint(...diagnostics) {
    const reports = diagnostics.map((diagnostic) => {
      const [file, line, message] = diagnostic.split(":");
      return gateReportOf("lint", { severity: "error", rule: null, file, line: Number(line), message }, true);
    });
    return this.#add(recordGateRuns(this.#recording(), [{ gate: "lint", reports }]));
  }

  #recording() {
    const { subject, evidence, policy, status } = this;
    return { subject, evidence, policy, status, at: new Date(this.facts.length * 1000).toISOString() };
  }

  /** A fact goes through JSON as it does on disk, and is frozen, so that a rule which changes one throws. */
  #add(facts) {
    for (const fact of facts) {
      const text = JSON.stringify({ ...fact, number: this.facts.length + 1 });
      this.facts.push(JSON.parse(text, (_key, value) => Object.freeze(value)));
    }
    return this;
  }
}
