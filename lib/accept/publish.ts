// Shares verdicts as git notes, and reads those that others have shared, for plain `verify`.

import { parseAs } from "../agent/driver.ts";
import { canonicalJson } from "../digest.ts";
import { Failure } from "../failure.ts";
import { listTree, resolveCommit } from "../git/history.ts";
import { addNoteLines, blobName, keyedName, NOTE_BYTES, type NoteFile, type NoteLine, Notes } from "../git/notes.ts";
import type { Repository } from "../git/repository.ts";
import { MIB } from "../limits.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { type Verdict, VerdictSchema } from "../store/formats/acceptance.ts";
import { count } from "../wording.ts";
import type { AcceptanceStore } from "./verdict/acceptance_store.ts";
import { contentId, type Files, hashesOf, withChanges, withoutCharter } from "./verdict/content.ts";
import { asItStandsNow } from "./verdict/withdrawal.ts";

/** Up to here, all verdicts are read. That also finds those of the first release, which cannot be looked up by content. */
const VERDICTS_ALWAYS_READ = 200;

/** Shares the latest verdict, whatever it is, so that a FAIL can also take a published PASS back. */
export async function publish(acceptance: AcceptanceStore): Promise<Verdict> {
  const [latest] = acceptance.verdicts();
  if (!latest) throw new Failure("broken", "There is no verdict to publish", "rereview accept review");
  const verdict = acceptance.addVerdict(await asItStandsNow(acceptance, latest));
  const { objects, repository } = acceptance.workspace;
  await addNoteLines(objects, await verdictLines(repository, verdict));
  acceptance.note("published", `Verdict ${verdict.number}, ${verdict.verdict}`);
  acceptance.save();
  return verdict;
}

/** A verdict goes where a search finds it, and under the keys of its acceptance and of its files. */
export async function verdictLines(repository: Repository, verdict: Verdict): Promise<NoteLine[]> {
  const { covers } = verdict;
  const names = [blobName(repository, `rereview content ${contentId(covers)}`), nameOfAcceptance(repository, verdict)];
  if (!covers.baseline || await resolveCommit(repository, covers.baseline)) {
    const files = withChanges(await listTree(repository, covers.baseline), covers.changes);
    const charter = covers.charter_file;
    names.push(nameOfFiles(repository, files));
    if (charter) names.push(nameOfFiles(repository, withChanges(files, [[charter.path, charter.frozen]])));
  }
  const line = canonicalJson(verdict);
  return (await Promise.all(names)).map((name) => ({ name, line }));
}

function nameOfAcceptance(repository: Repository, { acceptance }: Verdict): Promise<string> {
  return keyedName(repository, `acceptance ${acceptance}`);
}

async function nameOfFiles(repository: Repository, files: Files): Promise<string> {
  return await keyedName(repository, `files ${(await hashesOf(files, { include: [], exclude: [] })).inside}`);
}

/** Those that can bear on `files`, and perhaps many more. */
export async function publishedVerdicts(
  { objects, repository }: Workspace,
  files: Files,
): Promise<{ verdicts: Verdict[]; warnings: string[] }> {
  const notes = await Notes.open(objects);
  const unkeyed = await notes.listUnkeyed();
  let read = { verdicts: [] as Verdict[], damaged: 0 };
  if (unkeyed.length > VERDICTS_ALWAYS_READ) {
    const ofFiles = await nameOfFiles(repository, files);
    read = await verdictsIn(notes, await notes.find([ofFiles]));
    // An acceptance may have a later revision, and another charter's FAIL may be from before this one was committed.
    const related = read.verdicts.flatMap((verdict) => {
      const { covers } = verdict;
      const work = covers.charter_file ? [nameOfFiles(repository, withoutCharter(files, covers.charter_file))] : [];
      return [
        nameOfAcceptance(repository, verdict),
        blobName(repository, `rereview content ${contentId(covers)}`),
        ...work,
      ];
    });
    if (related.length > 0) read = await verdictsIn(notes, await notes.find([ofFiles, ...await Promise.all(related)]));
  }
  if (read.verdicts.length === 0) read = await verdictsIn(notes, unkeyed);
  return { verdicts: underLatestRevisions(read.verdicts), warnings: describeUnreadNotes(notes, read.damaged) };
}

async function verdictsIn(notes: Notes, files: readonly NoteFile[]): Promise<{ verdicts: Verdict[]; damaged: number }> {
  const { lines, others } = await notes.lines(files, '{"');
  const verdicts = lines.flatMap((line) => parseAs(VerdictSchema, line) ?? []);
  return { verdicts, damaged: others + lines.length - verdicts.length };
}

/** Of each acceptance, only the verdicts under the latest revision among them. */
export function underLatestRevisions(verdicts: readonly Verdict[]): Verdict[] {
  const latest = new Map<string, number>();
  for (const { acceptance, charter } of verdicts) {
    latest.set(acceptance, Math.max(charter.revision, latest.get(acceptance) ?? 0));
  }
  return verdicts.filter(({ acceptance, charter }) => charter.revision === latest.get(acceptance));
}

export function describeUnreadNotes({ unopened }: Notes, damaged: number): string[] {
  const notes = (amount: number) => count(amount, "note is", "notes are");
  return [
    ...damaged > 0 ? [`${notes(damaged)} damaged or from a later release, and passed over`] : [],
    ...unopened.size > 0 ? [`${notes(unopened.size)} over ${NOTE_BYTES / MIB} MiB or no text, and passed over`] : [],
  ];
}
