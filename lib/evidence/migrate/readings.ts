// Turns old coverage into readings, so that what was reviewed calls no agent again.
//
// Coverage was kept per branch and findings per worktree, so the two could disagree. A file gets no reading where they
// do, and is then read again.

import { readBlobStarts } from "../../git/blob_starts.ts";
import { planPatch } from "../../git/patch.ts";
import { isBlob } from "../../git/version.ts";
import type { ContentItem } from "../../store/formats/content.ts";
import type { PacketReceipt } from "../../store/formats/review_state.ts";
import type { ReviewStateV1 } from "../../store/formats/version_1.ts";
import { type EvidenceWithGates, type Policy, SELF } from "../evidence.ts";
import type { FindingStatus } from "../finding_status.ts";
import { originOf } from "../history.ts";
import { recordReading } from "../record_reading.ts";
import { COVERAGE_SOURCE, gateOf } from "../sources.ts";
import { computeStatus } from "../status.ts";
import { contentOf, type OldContent } from "./contents.ts";
import { type FactDrafts, UNNAMED } from "./fact_drafts.ts";

/** Git calls a file binary when this many bytes at its start hold a zero. */
const BINARY_TEST_BYTES = 8000;

export interface OldCoverage {
  coverage: ReviewStateV1["coverage"];
  loop: string;
  /** The newest content of the loop. Coverage can be older, and a reviewer may cover only a part. */
  latest: OldContent;
  /** The files that must be read again. */
  doubtedFiles: ReadonlySet<string>;
  /** Whether the old state had this finding open in this loop. */
  wasOpen(finding: FindingStatus): boolean;
  /** Every file that could not be shown is known to have its finding. */
  hasUnshownFindings: boolean;
}

/** Call it after all that is known of the findings has been added. Returns the paths that each reviewer keeps as read. */
export async function addReadings(drafts: FactDrafts, old: OldCoverage): Promise<Map<string, Set<string>>> {
  const { worktree, acceptance, at } = drafts;
  const policy: Policy = {
    worktree,
    loop: old.loop,
    blockAt: "low",
    reviewers: old.coverage.map(({ reviewer, basis }) => ({
      id: reviewer,
      basis: drafts.basisOf(basis),
      covers: () => false,
    })),
    counts: () => true,
    readAfter: 0,
    acceptance: acceptance === null ? null : { id: acceptance, inScope: () => true },
  };
  const facts = drafts.facts.map((fact, position) => ({ ...fact, number: position + 1 }));
  const evidence: EvidenceWithGates = { facts, doubted: new Set(), newestLost: 0, lastFindingNumber: 0, gates: [] };

  const kept = new Map<string, Set<string>>();
  for (const { reviewer, basis, by: agents, content: read } of old.coverage) {
    const paths = new Set(read.map(({ path }) => path));
    const content = await contentOf(old.latest, [
      ...old.latest.changes.filter(({ path }) => !paths.has(path)),
      ...read,
    ]);
    const status = await drafts.subjects.evaluate(content, (subject) => computeStatus(subject, evidence, policy));

    const disputed = status.findings.filter((found) => found.open && !gateOf(found) && !old.wasOpen(found));
    for (const { tie } of disputed) {
      for (const { path } of tie ? originOf(tie) : read) paths.delete(path);
    }
    for (const path of old.doubtedFiles) paths.delete(path);
    const unshown = status.findings.flatMap(({ source, tie, location: { file }, problem }) =>
      source === COVERAGE_SOURCE && tie && file !== null && paths.has(file) ? [{ path: file, reason: problem }] : []
    );
    if (!old.hasUnshownFindings) {
      for (const path of await mayNotHaveBeenShown(drafts, read)) {
        if (!unshown.some((file) => file.path === path)) paths.delete(path);
      }
    }
    kept.set(reviewer, paths);
    if (paths.size === 0) continue;

    const receipt: PacketReceipt = {
      packet_id: UNNAMED,
      snapshot_id: content.id,
      reviewer,
      basis: drafts.basisOf(basis),
      read: [...paths].map((path) => ({ path, builds_on: agents })),
      unshown,
      parts: [],
      asked: [],
      told: [],
    };
    // The old state does not say who read which file, so the word that counts for least stands for them all.
    const by = agents.includes(SELF) ? SELF : agents.at(-1) ?? UNNAMED;
    const { reading } = await drafts.subjects.evaluate(
      content,
      (subject) => recordReading({ subject, evidence, policy, status, at }, { receipt, by, rows: [] }),
    );
    drafts.facts.push(reading);
  }
  return kept;
}

/** Version 1 counted such a file as read, and raised its finding only at the end of a review. */
export async function mayNotHaveBeenShown(
  { subjects: { objects } }: FactDrafts,
  changes: readonly ContentItem[],
): Promise<Set<string>> {
  const present = changes.filter(({ to }) => to);
  const paths = new Set((await planPatch(objects, present)).leftOut.map(({ path }) => path));
  const blobs = present.flatMap(({ path, to }) => isBlob(to) && !paths.has(path) ? [{ path, oid: to.oid }] : []);
  const starts = await readBlobStarts(objects, blobs.map(({ oid }) => oid), BINARY_TEST_BYTES);
  for (const { path, oid } of blobs) {
    if (starts.get(oid)?.includes("\0")) paths.add(path);
  }
  return paths;
}
