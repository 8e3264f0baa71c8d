// The contents that an old acceptance has judged. It took no passes, so they come from its verdicts and its last round.

import { lookUpInTree } from "../../git/tree_lookup.ts";
import { resolveCommit } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { sameVersion } from "../../git/version.ts";
import type { Covered, Verdict } from "../../store/formats/acceptance.ts";
import { contentOf, contentOfLastRound, type OldContent } from "./contents.ts";
import type { OldAcceptance } from "./old_state.ts";

export interface AcceptanceContents {
  /** Oldest first. */
  judged: { verdict: Verdict; content: OldContent }[];
  /** Undefined until a round has begun. */
  latest: OldContent | undefined;
  byId: ReadonlyMap<string, OldContent>;
}

export async function contentsOfAcceptance(
  { record, verdicts, state }: OldAcceptance,
  repository: Repository,
): Promise<AcceptanceContents> {
  const lastRound = record.rounds.at(-1);
  const terms = record.revisions[(lastRound?.revision ?? 1) - 1];
  const lastRead = contentOfLastRound(state, terms?.baseline ?? null);
  const byId = new Map(lastRead ? [[lastRead.id, lastRead]] : []);

  const judged: AcceptanceContents["judged"] = [];
  for (const verdict of verdicts) {
    // Only the last round knows of staged versions, which are part of a snapshot's id and no part of a verdict.
    const rebuilt = lastRead && isCoveredBy(lastRead, verdict.covers)
      ? lastRead
      : await contentCoveredBy(verdict.covers, repository);
    const content = byId.get(rebuilt.id) ?? rebuilt;
    byId.set(content.id, content);
    for (const { id, location } of verdict.findings) content.locations.set(id, location);
    judged.push({ verdict, content });
  }
  const ofLastRound = judged.findLast(({ verdict: { covers } }) =>
    lastRound?.content === covers.inside.slice(-32) + covers.outside.slice(-32)
  );
  return { judged, latest: ofLastRound?.content ?? lastRead ?? judged.at(-1)?.content, byId };
}

function isCoveredBy({ base, changes }: OldContent, covers: Covered): boolean {
  const covered = new Map(covers.changes);
  const work = changes.filter(({ path }) => covered.has(path) || path !== covers.charter_file?.path);
  return base === covers.baseline && work.length === covered.size &&
    work.every(({ path, to }) => covered.has(path) && sameVersion(covered.get(path), to));
}

async function contentCoveredBy(covers: Covered, repository: Repository): Promise<OldContent> {
  const { baseline, charter_file: charter } = covers;
  const versions = new Map(covers.changes);
  // A verdict leaves out the charter's own file while it is as it was frozen, and a snapshot has it.
  if (charter && !versions.has(charter.path) && !sameVersion(charter.frozen, charter.in_baseline)) {
    versions.set(charter.path, charter.frozen);
  }
  const inBase = await lookUpInTree(repository, baseline && await resolveCommit(repository, baseline), [
    ...versions.keys(),
  ]);
  const changes = [...versions].map(([path, to]) => ({ from: inBase.get(path) ?? null, path, to }));
  return await contentOf({ base: baseline, target: null }, changes);
}
