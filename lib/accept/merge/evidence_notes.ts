// How a change's evidence lies in the notes. It is one line in a note of its own. Each changed file has a note that
// points there, under its path and its version in the base, so a change opens only the notes about its own files.

import { parseAs } from "../../agent/driver.ts";
import { canonicalJson } from "../../digest.ts";
import { Failure } from "../../failure.ts";
import { keyedName, NOTE_BYTES, type NoteLine, Notes } from "../../git/notes.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { MIB } from "../../limits.ts";
import { type PublishedEvidence, PublishedEvidenceSchema } from "../../store/formats/published.ts";
import { describeUnreadNotes } from "../publish.ts";
import type { ChangeToMerge } from "./change.ts";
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

/** Oldest first. Nothing here has checked a signature. */
export async function readEvidenceNotes(
  objects: ObjectStore,
  change: ChangeToMerge,
): Promise<{ found: EvidenceNote[]; warnings: string[] }> {
  const notes = await Notes.open(objects);
  const pointers = await notes.lines(await notes.find(await namesOfFiles(objects, change)), POINTER_START);
  const names = pointers.lines.flatMap((line) => POINTER.exec(line)?.[1] ?? []);
  const files = await notes.find(names);
  const { lines, others } = await notes.lines(files, EVIDENCE_START);
  const found = lines.flatMap((line) => parseLine(line) ?? []);

  const leadNowhere = pointers.lines.length - new Set(files.map(({ name }) => name)).size;
  const damaged = pointers.others + leadNowhere + others + lines.length - found.length;
  found.sort((a, b) => a.evidence.at.localeCompare(b.evidence.at));
  return { found, warnings: describeUnreadNotes(notes, damaged) };
}

function parseLine(line: string): EvidenceNote | undefined {
  const end = line.lastIndexOf(',"signature":');
  const signature = SIGNATURE_AT_END.exec(line.slice(end))?.[1];
  if (signature === undefined) return undefined;
  const text = line.slice(EVIDENCE_START.length, end);
  const evidence = parseAs(PublishedEvidenceSchema, text);
  return evidence && { evidence, text, signature: JSON.parse(signature) };
}

/** Signs the evidence, if there is a key. Publishing the same again gives the same lines. */
export async function evidenceLines(
  objects: ObjectStore,
  change: ChangeToMerge,
  evidence: PublishedEvidence,
): Promise<{ lines: NoteLine[]; isSigned: boolean }> {
  const gist = ({ facts, verdicts }: PublishedEvidence) => canonicalJson([facts, verdicts]);
  const last = (await readEvidenceNotes(objects, change)).found.at(-1)?.evidence;
  const text = canonicalJson(last && gist(last) === gist(evidence) ? last : evidence);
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
  const pointers = (await namesOfFiles(objects, change)).map((file) => ({ name: file, line: `{"see":"${name}"}` }));
  return { lines: [{ name, line }, ...pointers], isSigned: signature !== null };
}
