// Finds the verdict that speaks for a change. Only the change's own files are compared, so a verdict holds through a
// rebase, a merge or a squash that leaves them as they were.

import { committedChanges, isAncestor, resolveCommit } from "../../git/history.ts";
import type { Repository } from "../../git/repository.ts";
import { sameVersion } from "../../git/version.ts";
import type { Subject } from "../../snapshot/subject.ts";
import type { Verdict } from "../../store/formats/acceptance.ts";
import { inScope } from "../charter/scope.ts";
import { underLatestRevisions } from "../publish.ts";
import { outweighingFail } from "../verdict/outweighing_fail.ts";
import type { ChangeToMerge } from "./change.ts";

/** Whether every file that the verdict saw changed is still as it was judged, and one of them is the subject's. */
export function holdsJudgedChanges(subject: Subject, { covers: { changes } }: Verdict): boolean {
  if (!changes.some(([path]) => subject.changeOf(path))) return false;
  // Every file is asked about, with no early end, so that one git process answers for them all.
  return changes.map(([path, to]) => sameVersion(subject.versionAt(path), to)).every(Boolean);
}

export interface VerdictOnChange {
  verdict: Verdict;
  /** The files of the change that it did not judge from the merge base on, or that lie outside its scope. */
  uncovered: string[];
  /** Other files have changed since it was given. */
  isCarriedOver: boolean;
  /** Another charter's failure on the same files. */
  outweighedBy: Verdict | undefined;
}

/** For each acceptance that has judged the change's files as they stand, its last word. Newest first. */
export async function verdictsOnChange(
  repository: Repository,
  change: ChangeToMerge,
  known: readonly Verdict[],
): Promise<VerdictOnChange[]> {
  const { subject, mergeBase } = change;
  const verdicts = underLatestRevisions(known);
  const held = await subject.evaluate((subject) => verdicts.filter((verdict) => holdsJudgedChanges(subject, verdict)));
  const charters = new Set(held.flatMap((verdict) => frozenCharterIn(change, verdict) ?? []));

  const onContent: Omit<VerdictOnChange, "outweighedBy">[] = [];
  // A squash or a rebase can leave a baseline in no branch. A PASS then proves nothing, but a FAIL must not vanish.
  const withoutBaseline: Verdict[] = [];
  for (const [baseline, group] of Map.groupBy(held, ({ covers }) => covers.baseline)) {
    if (baseline && !await resolveCommit(repository, baseline)) {
      withoutBaseline.push(...group);
      continue;
    }
    const atBaseline = new Map((await committedChanges(repository, baseline, mergeBase)).map((c) => [c.path, c.from]));
    const startsNoLater = !baseline || await isAncestor(repository, baseline, mergeBase);
    for (const verdict of group) {
      const judged = new Map(verdict.covers.changes);
      const others = subject.value.changes.filter(({ path }) => !judged.has(path) && !charters.has(path));
      // A file that it did not see changed was then as in its baseline. If it is not so now, this is other content.
      if (!others.every(({ path, to }) => atBaseline.has(path) && sameVersion(atBaseline.get(path), to))) continue;
      const isCovered = (path: string) =>
        judged.has(path) && (startsNoLater || !atBaseline.has(path)) && inScope(verdict.covers.scope, path);
      const ownCharter = frozenCharterIn(change, verdict);
      onContent.push({
        verdict,
        uncovered: subject.value.changes.map(({ path }) => path).filter((path) =>
          !isCovered(path) && path !== ownCharter
        ),
        isCarriedOver: [...atBaseline.keys()].some((path) => !judged.has(path)),
      });
    }
  }

  return [...Map.groupBy(onContent, ({ verdict }) => verdict.acceptance)].flatMap(([acceptance, own]) => {
    const isOthers = (verdict: Verdict) => verdict.acceptance !== acceptance;
    const outweighedBy = outweighingFail(
      verdicts.filter(isOthers),
      [...onContent.map(({ verdict }) => verdict), ...withoutBaseline].filter(isOthers),
    );
    return own.toSorted((a, b) => b.verdict.number - a.verdict.number).slice(0, 1)
      .map((last) => ({ ...last, outweighedBy }));
  }).sort((a, b) => b.verdict.at.localeCompare(a.verdict.at));
}

/** The path of the verdict's charter, if the change brings that file just as it was frozen. */
export function frozenCharterIn({ subject }: ChangeToMerge, { covers: { charter_file } }: Verdict): string | undefined {
  return subject.value.changes.find(({ path, to }) =>
    path === charter_file?.path && sameVersion(to, charter_file.frozen)
  )?.path;
}
