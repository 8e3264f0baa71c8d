// Tells from its list of changes alone that another loop's fact is about other work in the same files. Such a fact need
// not be opened, however many findings it holds.

import type { Version } from "../git/version.ts";
import type { Subject } from "../snapshot/subject.ts";
import type { ContentItem } from "../store/formats/content.ts";
import { holdsExactly, holdsPartOf } from "./holds_change.ts";

/** False in any doubt, which costs only time: the fact is then opened, and each of its findings is looked for. */
export function isUnrelatedWork(subject: Subject, earlier: readonly ContentItem[]): boolean {
  const inSameFiles = earlier.filter(({ path }) => subject.changeOf(path));
  // Every file is asked about, with no early end, so that one git process answers for them all.
  const verdicts = inSameFiles.map((change) => isUnrelatedChange(subject, change));
  return verdicts.length > 0 && verdicts.every(Boolean);
}

function isUnrelatedChange(subject: Subject, earlier: ContentItem): boolean {
  const now = subject.changeOf(earlier.path);
  if (!now?.to || !earlier.to || holdsExactly(subject, earlier)) return false;
  const holdsPart = holdsPartOf(subject, earlier);
  const addedThen = addedLines(subject, earlier.from, earlier.to);
  const addedNow = addedLines(subject, now.from, now.to);
  if (holdsPart || !addedThen || !addedNow) return false;
  // A finding also follows its lines to another place in the file. Brackets and blank lines are in nearly every change.
  const telling = new Set(addedNow.filter((line) => /[\p{L}\p{N}]/u.test(line)));
  return !addedThen.some((line) => telling.has(line));
}

/** Undefined when the diff is not known. */
function addedLines(subject: Subject, from: Version | null, to: Version): string[] | undefined {
  const hunks = subject.hunks(from, to);
  const lines = subject.lines(to);
  return lines && hunks?.flatMap(({ newAt, added }) => lines.slice(newAt, newAt + added));
}
