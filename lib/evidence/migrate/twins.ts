// Finds the bugs that both an old loop and an old acceptance knew, each under an id of its own.

import type { LedgerFindingV1 } from "../../store/formats/version_1.ts";
import { COVERAGE_SOURCE, gateOf } from "../sources.ts";
import type { OldContent, Subjects } from "./contents.ts";
import { isOpen } from "./fact_drafts.ts";
import type { NewIds } from "./ids.ts";
import { intactLocation } from "./places.ts";

/** An acceptance's facts refer to a loop's finding by this, since the two series of old ids overlap. */
function loopKey(oldId: string): string {
  return `loop ${oldId}`;
}

export function withLoopIds(ofAcceptance: NewIds, ofLoops: NewIds): NewIds {
  const ids = new Map(ofAcceptance);
  for (const [oldId, newId] of ofLoops) ids.set(loopKey(oldId), newId);
  return ids;
}

/** The reviewers' findings that the loops of this branch had open or dismissed. */
export function possibleTwins(ofLoops: readonly LedgerFindingV1[], branch: string | null): Set<LedgerFindingV1> {
  const isOfReviewer = (old: LedgerFindingV1) => gateOf(old) === undefined && old.source !== COVERAGE_SOURCE;
  return new Set(
    ofLoops.filter((old) => isOfReviewer(old) && old.branch === branch && (isOpen(old) || old.dismissed))
      .map((old) => ({ ...old, id: loopKey(old.id) })),
  );
}

/** Takes out of `unpaired` the finding whose lines start on the same line of this content as those of `old`. */
export async function takeTwin(
  old: LedgerFindingV1,
  content: OldContent,
  { unpaired, subjects }: { unpaired: Set<LedgerFindingV1>; subjects: Subjects },
): Promise<LedgerFindingV1 | undefined> {
  // A finding must not be set aside behind a milder one, which may well be about something else.
  const inFile = [...unpaired].filter(({ location, severity }) =>
    location.file === old.location.file && severity === old.severity
  );
  if (inFile.length === 0) return undefined;
  const [location, ...others] = await subjects.evaluate(
    content,
    (subject) => [old, ...inFile].map((one) => intactLocation(subject, one)),
  );
  if (!location) return undefined;
  // Two findings about a whole file share no line, so only their words can show that they are one.
  const onLine = inFile.filter(({ problem }, position) =>
    others[position]?.line === location.line && (location.line !== null || problem === old.problem)
  );
  const twin = onLine.find(({ problem }) => problem === old.problem) ?? onLine[0];
  if (!twin) return undefined;
  unpaired.delete(twin);
  return { ...twin, location: old.location };
}
