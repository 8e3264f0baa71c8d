// How a change's evidence lies in the notes. It is one line in a note of its own. Each changed file has a note that
// points there, under its path and its version in the base, so a change opens only the notes about its own files.
// Evidence with findings has more pointers, which `finding_pointers.ts` chooses.

import { parseAs } from "../../agent/driver.ts";
import { canonicalJson } from "../../digest.ts";
import { Failure } from "../../failure.ts";
import { keyedName, NOTE_BYTES, type NoteLine, Notes } from "../../git/notes.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { MIB } from "../../limits.ts";
import type { ContentItem } from "../../store/formats/content.ts";
import { type PublishedEvidence, PublishedEvidenceSchema } from "../../store/formats/published.ts";
import { describeUnreadNotes } from "../publish.ts";
import type { ChangeToMerge } from "./change.ts";
import { changesWithFindings, findingKeysOf, hasFindingOn } from "./finding_pointers.ts";
import { sign } from "./signing.ts";

const POINTER_START = '{"see":"';
const POINTER = /^\{"see":"([0-9a-f]{40,64})"\}$/;
const EVIDENCE_START = '{"evidence":';
/** The signature is of the very text that stands in the line. */
const SIGNATURE_AT_END = /^,"signature":(null|"(?:[\w+/= -]|\\n|\\r){1,20000}")\}$/;

export interface EvidenceNote {
  evidence: PublishedEvidence;
  text: string;
  signature: string | null;
}

function namesOfFiles({ repository }: ObjectStore, { subject }: ChangeToMerge): Promise<string[]> {
  return Promise.all(subject.value.changes.map(({ path, from }) => keyedName(repository, `file ${from?.oid} ${path}`)));
}

function namesOfFindings({ repository }: ObjectStore, changes: readonly ContentItem[]): Promise<string[]> {
  return Promise.all(findingKeysOf(changes).map((key) => keyedName(repository, key)));
}

/** Oldest first. Nothing here has checked a signature. */
export async function readEvidenceNotes(
  objects: ObjectStore,
  change: ChangeToMerge,
): Promise<{ found: EvidenceNote[]; warnings: string[] }> {
  const notes = await Notes.open(objects);
  const { subject } = change;
  const followed = new Set<string>();
  const own = await followPointers(notes, await namesOfFiles(objects, change), followed);
  const more = await followPointers(notes, await namesOfFindings(objects, subject.value.changes), followed);
  const earlier = await subject.evaluate((subject) =>
    more.found.filter((note) => hasFindingOn(subject, note.evidence))
  );
  // What has since taken back a verdict among those need not be among them.
  const found = [...own.found, ...earlier.map((note) => ({ ...note, evidence: { ...note.evidence, verdicts: [] } }))];
  found.sort((a, b) => a.evidence.at.localeCompare(b.evidence.at));
  return { found, warnings: describeUnreadNotes(notes, own.damaged + more.damaged) };
}

/** It leaves out the pointers in `followed`, and adds the others to it. */
async function followPointers(
  notes: Notes,
  noteNames: readonly string[],
  followed: Set<string>,
): Promise<{ found: EvidenceNote[]; damaged: number }> {
  const pointers = await notes.lines(await notes.find(noteNames), POINTER_START);
  const fresh = pointers.lines.filter((line) => !followed.has(line));
  for (const line of fresh) followed.add(line);
  const files = await notes.find(fresh.flatMap((line) => POINTER.exec(line)?.[1] ?? []));
  const { lines, others } = await notes.lines(files, EVIDENCE_START);
  const found = lines.flatMap((line) => parseLine(line) ?? []);
  const leadNowhere = fresh.length - new Set(files.map(({ name }) => name)).size;
  return { found, damaged: pointers.others + leadNowhere + others + lines.length - found.length };
}

function parseLine(line: string): EvidenceNote | undefined {
  const end = line.lastIndexOf(',"signature":');
  const signature = SIGNATURE_AT_END.exec(line.slice(end))?.[1];
  if (signature === undefined) return undefined;
  const text = line.slice(EVIDENCE_START.length, end);
  const evidence = parseAs(PublishedEvidenceSchema, text);
  return evidence && { evidence, text, signature: JSON.parse(signature) };
}

/** Whether two records differ at most in when they were gathered. */
export function saysTheSame(a: PublishedEvidence, b: PublishedEvidence): boolean {
  return canonicalJson([a.facts, a.verdicts]) === canonicalJson([b.facts, b.verdicts]);
}

/** Signs the evidence, if there is a key. Publishing the same again gives the same lines. */
export async function evidenceLines(
  objects: ObjectStore,
  change: ChangeToMerge,
  evidence: PublishedEvidence,
): Promise<{ lines: NoteLine[]; isSigned: boolean }> {
  const last = (await readEvidenceNotes(objects, change)).found.at(-1)?.evidence;
  const text = canonicalJson(last && saysTheSame(last, evidence) ? last : evidence);
  if (new TextEncoder().encode(text).length > NOTE_BYTES - MIB) {
    throw new Failure(
      "broken",
      `The evidence is over ${NOTE_BYTES / MIB - 1} MiB`,
      "Split the change into smaller ones",
    );
  }
  const signature = await sign(objects, text) ?? null;
  const line = `${EVIDENCE_START}${text},"signature":${JSON.stringify(signature)}}`;
  const name = await keyedName(objects.repository, line);
  const keys = [
    ...await namesOfFiles(objects, change),
    ...await namesOfFindings(objects, changesWithFindings(evidence)),
  ];
  const pointers = keys.map((file) => ({ name: file, line: `{"see":"${name}"}` }));
  return { lines: [{ name, line }, ...pointers], isSigned: signature !== null };
}
