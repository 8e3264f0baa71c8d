// What one reviewer has read of a subject as it stands, and what it has yet to read.

import { type Change, sameVersion } from "../git/version.ts";
import type { ContentItem } from "../store/formats/content.ts";
import type { Reading } from "../store/formats/evidence.ts";
import { type Evidence, type Numbered, type ReviewerPolicy, SELF } from "./evidence.ts";
import type { FindingStatus } from "./finding_status.ts";
import { changeIn, originOf } from "./history.ts";
import type { Inquiry } from "./reviewer_findings.ts";

export interface UnreadFile {
  path: string;
  /** What to show: the edit since this loop's last reading of the file, or else its whole change. */
  change: Change;
  /** The agents of the earlier readings that `change` builds on. None when it is the whole change. */
  buildsOn: string[];
}

export interface ReviewerCoverage {
  reviewer: string;
  unread: UnreadFile[];
  /** The agents, and perhaps `SELF`, whose readings stand for the files that are read. */
  readBy: string[];
  /** The packets of this content that have their reading, where a file needs several. */
  answeredParts: ReadonlySet<string>;
}

/** One file as one reading saw it. */
interface FileReading {
  reading: Numbered<Reading>;
  change: ContentItem;
  agents: string[];
  /** The stored ids of the findings that were then on the file, and not closed. */
  findings: string[];
}

export function coverageOf(
  reviewer: ReviewerPolicy,
  evidence: Evidence,
  inquiry: Inquiry,
  findings: ReadonlyMap<string, FindingStatus>,
): ReviewerCoverage {
  const { subject, policy } = inquiry;
  const readings = evidence.facts.filter((fact) => fact.kind === "reading").filter((reading) =>
    reading.reviewer === reviewer.id && reading.basis === reviewer.basis && reading.number > policy.readAfter &&
    (reading.target === null) === (subject.target === null) && !evidence.doubted.has(reading.number) &&
    !reading.incomplete && policy.counts("reviewer", reading.by)
  );
  const byPath = fileReadingsByPath(readings, inquiry);

  const mustRead = (path: string) => reviewer.covers(path) && !policy.generated?.has(path);
  const unread: UnreadFile[] = [];
  const readBy = new Set<string>();
  const reliedOn = new Set<Reading>();
  for (const change of subject.changes.filter(({ path }) => mustRead(path))) {
    const earlier = byPath.get(change.path) ?? [];
    const asItStands = earlier.filter((file) => isAsItStands(file.change, change));
    const standing = asItStands.findLast(({ agents }) => !agents.includes(SELF)) ?? asItStands.at(-1);
    if (standing) {
      for (const agent of standing.agents) readBy.add(agent);
      reliedOn.add(standing.reading);
      continue;
    }
    const last = earlier.findLast(({ reading }) => reading.loop === policy.loop);
    if (last && canBuildOn(last, change, findings)) {
      unread.push({ path: change.path, change: { ...change, from: last.change.to }, buildsOn: last.agents });
    } else {
      unread.push({ path: change.path, change, buildsOn: [] });
    }
  }

  const here = readings.filter(({ snapshot_id }) => snapshot_id === subject.id);
  for (const earlier of byPath.values()) {
    let last = earlier.findLast(({ reading }) => reading.loop === policy.loop);
    if (!last && reviewer.judgesWhole && here.length === 0) {
      last = earlier.findLast(({ reading }) => reliedOn.has(reading));
    }
    // Other files may rely on what a file had, so going back to its base is shown too, unless this content was read before.
    if (!last || !isReverted(last.change, inquiry) || here.some(({ number }) => number < last.reading.number)) continue;
    const { path, from, to } = last.change;
    if (mustRead(path)) unread.push({ path, change: { path, from: to, to: from }, buildsOn: last.agents });
  }
  const answeredParts = new Set(here.filter(({ parts }) => parts.length > 0).map(({ packet_id }) => packet_id));
  return { reviewer: reviewer.id, unread, readBy: [...readBy], answeredParts };
}

/** Oldest first. A reading cannot stand for a file without the file's other parts, or without its findings. */
function fileReadingsByPath(
  readings: readonly Numbered<Reading>[],
  { histories }: Inquiry,
): Map<string, FileReading[]> {
  const byPacket = Map.groupBy(readings, ({ packet_id }) => packet_id);
  const files: FileReading[] = [];
  for (const reading of readings) {
    if (!reading.parts.every((part) => byPacket.has(part))) continue;
    const parts = reading.parts.length > 0 ? reading.parts.flatMap((part) => byPacket.get(part) ?? []) : [reading];
    const ties = parts.flatMap((fact) => fact.mentions.map((mention) => ({ ...mention, fact })));
    const onAllFiles = ties.filter(({ origin }) => origin === null).map(({ id }) => id);
    const onOneFile = Map.groupBy(
      ties.flatMap((tie) => tie.origin === null ? [] : originOf(tie).map(({ path }) => ({ path, id: tie.id }))),
      ({ path }) => path,
    );
    if (!onAllFiles.every((id) => histories.has(id))) continue;
    for (const { path, builds_on } of reading.read) {
      const change = changeIn(reading, path);
      const own = (onOneFile.get(path) ?? []).map(({ id }) => id);
      if (!change || !own.every((id) => histories.has(id))) continue;
      const agents = [...new Set([...builds_on, ...parts.map(({ by }) => by)])];
      files.push({ reading, change, agents, findings: own.length > 0 ? [...onAllFiles, ...own] : onAllFiles });
    }
  }
  return Map.groupBy(files, ({ change }) => change.path);
}

/** A staged version that goes away, as on `git add`, leaves nothing new to read. */
function isAsItStands(read: ContentItem, now: ContentItem): boolean {
  const isStagedRead = now.staged === undefined || (read.staged !== undefined && sameVersion(read.staged, now.staged));
  return sameVersion(read.from, now.from) && sameVersion(read.to, now.to) && isStagedRead;
}

function canBuildOn(last: FileReading, now: ContentItem, findings: ReadonlyMap<string, FindingStatus>): boolean {
  // Where a rebase changed the file's base, a diff from the version that was read would mix in other people's work.
  if (!sameVersion(last.change.from, now.from)) return false;
  // A finding that has dropped out with no fix, as when its dismissal ended, must get the chance to be raised again.
  return last.findings.every((id) => {
    const finding = findings.get(id);
    return finding !== undefined && (finding.state !== "fixed" || finding.hasFix);
  });
}

function isReverted({ path, from, to }: ContentItem, { subject }: Inquiry): boolean {
  if (subject.changeOf(path) || sameVersion(from, to)) return false;
  return sameVersion(subject.versionAt(path), from);
}
