// Makes the user's records fit to leave this machine: counts, paths, categories and redacted summaries.

import * as v from "valibot";
import { withoutLocalPaths } from "../../accept/verdict/local_paths.ts";
import { namesIn } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { MIB } from "../../limits.ts";
import { describeIssue } from "../../store/files.ts";
import {
  SHARED_LIMITS,
  type SharedRecord,
  SharedRecordSchema,
  staysInRepository,
} from "../../store/formats/shared_record.ts";
import type { Redactor } from "../../store/redaction.ts";
import { readCorrections } from "../records/correction_files.ts";
import { readRecordFiles } from "../records/record_files.ts";
import { loadRecord } from "../records/record_store.ts";
import { withoutQuotations } from "./quotations.ts";

/** A report's row for one of the user's own records. */
export type OwnRecord = Omit<SharedRecord, "schema"> & { folder: string };

/** Each is checked as a teammate will check it, which also drops every key that the format does not name. */
export function outgoingRecords(
  records: readonly OwnRecord[],
  { redactor, warnings }: { redactor: Redactor; warnings: string[] },
): SharedRecord[] {
  const clean = (text: string) => fitted(redactor.text(text));
  const cleanFiles = (files: OwnRecord["reworked_files"]) => {
    const largest = files.toSorted(([, a], [, b]) => b - a).slice(0, SHARED_LIMITS.items);
    return largest.filter(([path]) => staysInRepository(path)).map(([path, lines]) => [clean(path), lines]);
  };
  return records.flatMap((record) => {
    const parsed = v.safeParse(SharedRecordSchema, {
      ...record,
      schema: 1,
      agents: record.agents.map(clean),
      writers: record.writers.map((writer) => ({ ...writer, model: writer.model && clean(writer.model) })),
      reworked_files: cleanFiles(record.reworked_files),
      corrected_files: cleanFiles(record.corrected_files),
      changes: outgoingChanges(record, redactor),
    }, { abortEarly: true });
    if (parsed.success) return [parsed.output];
    warnings.push(`The record ${record.id} is not shared: ${describeIssue(parsed.issues[0])}`);
    return [];
  });
}

/** A model wrote these from the prompts and the patches, and may have quoted either. */
function outgoingChanges({ folder, changes }: OwnRecord, redactor: Redactor): SharedRecord["changes"] {
  if (changes.length === 0) return [];
  const { meta } = loadRecord(folder);
  const corrections = readCorrections(folder);
  const privateText = [
    meta.task,
    readRecordFiles(folder, namesIn(folder).filter((name) => /\.(patch|md)$/.test(name))),
    ...corrections.flatMap(({ asked, before, after }) => [asked, ...before, ...after]),
  ].join("\n");
  const files = [...meta.files, ...corrections, ...meta.follow_ups.flatMap(({ files }) => files)];
  const paths = new Set(files.map(({ path }) => path).filter(staysInRepository));
  const kept = changes.slice(0, SHARED_LIMITS.items);
  const summaries = withoutQuotations(
    kept.map(({ summary }) => withoutLocalPaths(redactor.text(summary), meta.root)),
    privateText,
  );
  return kept.map((change, index) => ({
    ...change,
    file: paths.has(change.file) ? fitted(redactor.text(change.file)) : "",
    summary: fitted(summaries[index] ?? ""),
  }));
}

function fitted(text: string): string {
  return text.slice(0, SHARED_LIMITS.textLength);
}

/** The text of `records.jsonl`. */
export function recordsText(records: readonly SharedRecord[]): string {
  const text = records.map((record) => `${JSON.stringify(record)}\n`).join("");
  if (new TextEncoder().encode(text).length <= SHARED_LIMITS.cloneBytes) return text;
  const problem = `This clone's records are over the limit of ${SHARED_LIMITS.cloneBytes / MIB} MiB for sharing`;
  throw new Failure("usage", problem, "Remove old ones from records/ in the home, or run: rereview sync --no-share");
}
