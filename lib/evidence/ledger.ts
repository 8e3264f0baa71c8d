import { exists } from "../disk.ts";
import { Failure } from "../failure.ts";
import { listRefs } from "../git/history.ts";
import { LIMITS } from "../limits.ts";
import { readRecord, writeAtomically } from "../store/files.ts";
import {
  type Finding,
  FINDING_SEVERITIES,
  type FindingSeverity,
  type LedgerFile,
  LedgerSchema,
} from "../store/formats/ledger.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { Observation } from "../snapshot/observe.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { shellWord } from "../wording.ts";
import { anchorAt, follow } from "./anchor.ts";
import { SourceFiles } from "./source_files.ts";

/** What a ledger is being read for. */
export interface LedgerView {
  workspace: Workspace;
  live: LiveChange;
  /** Undefined while no loop runs. */
  loop: string | undefined;
  target: string | null;
  blockAt: FindingSeverity;
}

export function viewOf(workspace: Workspace, { live, loop, config }: Observation): LedgerView {
  return { workspace, live, loop: loop?.id, target: null, blockAt: config.values.review.block_severity };
}

export type NewFinding =
  & Pick<Finding, "source" | "severity" | "location" | "problem" | "reason">
  & Partial<Pick<Finding, "suggestion" | "rule" | "fails_gate" | "self_reviewed">>;

export function isOpen({ state, dismissed }: Finding): boolean {
  return (state === "new" || state === "persists") && !dismissed;
}

export function isWorse(a: FindingSeverity, b: FindingSeverity): boolean {
  return FINDING_SEVERITIES.indexOf(a) < FINDING_SEVERITIES.indexOf(b);
}

export function readLedgerFile(path: string): LedgerFile {
  const hint = `Restore it, or give up its findings and dismissals with: rm ${shellWord(path)}`;
  return exists(path)
    ? readRecord(path, LedgerSchema, { what: "ledger", kind: "broken", hint })
    : { schema: 1, next_number: 1, findings: [] };
}

/** The findings of gates and reviewers, each moved to where its lines now are. */
export class Ledger {
  readonly files: SourceFiles;
  readonly #file: LedgerFile;
  readonly #stored: string;
  /** The dismissals whose lines are still as they were. */
  readonly #holding = new Set<Finding>();
  readonly #missing = new Set<Finding>();

  constructor(readonly view: LedgerView) {
    this.#file = readLedgerFile(view.workspace.loops.ledgerPath);
    this.#stored = JSON.stringify(this.#file);
    this.files = new SourceFiles(view.workspace.repository.root, view.live);
    for (const finding of this.#file.findings) this.#bringUpToDate(finding);
  }

  /** Reads the ledger afresh, lets `change` work on it, and saves it, while no other command can. */
  static update<T>(view: LedgerView, change: (ledger: Ledger) => T): Promise<T> {
    return view.workspace.loops.folder.locked(() => {
      const ledger = new Ledger(view);
      const result = change(ledger);
      ledger.#save();
      return result;
    });
  }

  /** Takes over the open findings of branches that are gone, where their lines were merged into this one. */
  static async adoptOrphans(view: LedgerView): Promise<void> {
    const { repository } = view.workspace;
    const foreign = (ledger: Ledger) =>
      ledger.#file.findings.filter((finding) =>
        isOpen(finding) && finding.branch !== repository.branch && finding.anchor &&
        follow(finding.location, finding.anchor, ledger.files)?.intact
      );
    if (foreign(new Ledger(view)).length === 0) return;
    const branches = (await listRefs(repository, ["refs/heads"])).map(({ name }) => name);
    await Ledger.update(view, (ledger) => {
      for (const finding of foreign(ledger)) {
        if (!branches.includes(`refs/heads/${finding.branch}`)) finding.branch = repository.branch;
      }
    });
  }

  #bringUpToDate(finding: Finding): void {
    const { live, loop, workspace: { repository: { branch } } } = this.view;
    const { anchor, location, dismissed } = finding;
    const sighting = anchor ? follow(location, anchor, this.files) : undefined;
    // Work that is carried to a new branch takes its open findings along.
    if (isOpen(finding) && sighting?.intact && live.paths.has(sighting.location.file!)) finding.branch = branch;
    // With no lines to tie it to, a dismissal lasts for its loop.
    if (dismissed && (anchor ? sighting?.intact : dismissed.loop === (loop ?? null))) this.#holding.add(finding);
    if (dismissed ? !this.#holding.has(finding) : finding.branch !== branch) return;
    if (isOpen(finding) && loop && finding.target === this.view.target) finding.loop = loop;
    if (!sighting) {
      if (location.file !== null) this.#missing.add(finding);
      return;
    }
    finding.location = sighting.location;
    finding.anchor = anchorAt(sighting.location, this.files, anchor!.lines.length) ?? anchor;
  }

  #save(): void {
    const { loop, target, workspace } = this.view;
    // What an earlier loop closed is in its run records. Open and dismissed findings never expire.
    const isSpent = (finding: Finding) =>
      loop && finding.loop !== loop && finding.target === target && finding.branch === workspace.repository.branch &&
      !isOpen(finding) && !finding.dismissed;
    const fixed = this.#file.findings.filter((finding) => isSpent(finding) && finding.state === "fixed")
      .map(({ id, source, location, problem, rule }) => ({
        id,
        source,
        location,
        problem: problem.slice(0, 300),
        rule,
      }));
    const text = JSON.stringify({
      ...this.#file,
      findings: this.#file.findings.filter((finding) => !isSpent(finding)),
      closed: fixed.length > 0
        ? [...this.#file.closed ?? [], ...fixed].slice(-LIMITS.closedFindings)
        : this.#file.closed,
    });
    if (text !== this.#stored) writeAtomically(workspace.loops.ledgerPath, `${text}\n`);
  }

  /** On this branch: what is open, what this loop closed, and every dismissal that holds. */
  everything(): Finding[] {
    const { loop, workspace } = this.view;
    return this.#file.findings.filter((finding) =>
      finding.dismissed ? this.#holding.has(finding) : finding.branch === workspace.repository.branch &&
        (isOpen(finding) || finding.loop === loop || finding.target !== null)
    );
  }

  /** Those of them that are about the subject under review. */
  current(): Finding[] {
    const { target, live } = this.view;
    // Two targets can hold the same file.
    const isShared = (finding: Finding) =>
      target !== null && finding.target !== null && live.paths.has(finding.location.file!);
    return this.everything().filter((finding) => finding.target === target || isShared(finding));
  }

  blocking(): Finding[] {
    return this.current().filter((finding) => this.blocks(finding));
  }

  blocks(finding: Finding): boolean {
    return isOpen(finding) && (finding.fails_gate ?? !isWorse(this.view.blockAt, finding.severity));
  }

  isMissing(finding: Finding): boolean {
    return this.#missing.has(finding);
  }

  find(id: string): Finding | undefined {
    const number = /^(?:F-?)?0*(\d+)$/i.exec(id.trim())?.[1];
    return number === undefined
      ? undefined
      : this.#file.findings.find((finding) => finding.id === idFor(Number(number)));
  }

  require(id: string): Finding {
    const finding = this.find(id);
    if (!finding) throw new Failure("usage", `There is no finding ${id}`, "rereview findings");
    return finding;
  }

  add(reported: NewFinding, spanLines = 1): Finding {
    const { live, loop, target, workspace } = this.view;
    const finding: Finding = {
      id: idFor(this.#file.next_number++),
      state: "new",
      anchor: anchorAt(reported.location, this.files, spanLines),
      suggestion: null,
      rule: null,
      duplicate_of: null,
      fails_gate: null,
      self_reviewed: false,
      branch: workspace.repository.branch,
      target,
      loop: loop ?? "",
      first_seen: live.id,
      reported_on: null,
      asked_on: null,
      dismissed: null,
      ...reported,
    };
    if (!finding.anchor && finding.location.file !== null) this.#missing.add(finding);
    this.#file.findings.push(finding);
    return finding;
  }

  /** Ties a finding to the place where it was just reported again. */
  moveTo(finding: Finding, location: Finding["location"], spanLines = 1): void {
    const anchor = anchorAt(location, this.files, spanLines);
    if (!anchor) return;
    Object.assign(finding, { location, anchor });
    this.#missing.delete(finding);
  }

  dismiss(finding: Finding, reason: string): void {
    if (!isOpen(finding) && !finding.dismissed) {
      throw new Failure("usage", `${finding.id} is already closed, as ${finding.state}`, "rereview findings");
    }
    // Its lines may have gone, and then nothing could keep the dismissal alive.
    if (this.#missing.has(finding)) finding.anchor = null;
    finding.dismissed = { reason, at: new Date().toISOString(), loop: this.view.loop ?? null };
    this.#holding.add(finding);
  }

  reopen(finding: Finding): void {
    const { loop, workspace } = this.view;
    Object.assign(finding, {
      state: "persists",
      dismissed: null,
      duplicate_of: null,
      branch: workspace.repository.branch,
      loop: loop ?? "",
    });
  }
}

function idFor(number: number): string {
  return `F-${String(number).padStart(3, "0")}`;
}
