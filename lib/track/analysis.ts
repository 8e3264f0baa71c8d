// Has the analyst classify what review changed in one record, and stores its answer there.

import * as v from "valibot";
import analystPrompt from "../../adapters/prompts/analyst.md" with { type: "text" };
import type { AgentClient } from "../agent/client.ts";
import type { CallError } from "../agent/driver.ts";
import { quoter } from "../agent/quoting.ts";
import { askForFormat } from "../agent/ask.ts";
import { NonEmptyText, oneOf } from "../agent/reply_format.ts";
import type { Settings } from "../config/settings.ts";
import { digestValue } from "../digest.ts";
import { REVIEW_ACTORS } from "../store/formats/chain.ts";
import type { Correction } from "../store/formats/corrected_lines.ts";
import { CATEGORIES } from "../store/formats/kinds.ts";
import { type AnalysedChange, AVOIDABLE_BY, type RecordMeta } from "../store/formats/tracked_record.ts";
import { Redactor } from "../store/redaction.ts";
import { linesChanged } from "./lines/tallies.ts";
import { readCorrections } from "./records/correction_files.ts";
import { followUpFiles, readRecordFiles, withoutBinary } from "./records/record_files.ts";
import { type StoredRecord, updateRecord } from "./records/record_store.ts";

const TEXT_LENGTH = 2000;

const AnalystReply = v.object({
  changes: v.pipe(
    v.array(v.object({
      file: v.string(),
      category: oneOf(CATEGORIES),
      summary: NonEmptyText,
      evidence: v.string(),
      root_cause: v.string(),
      avoidable_by: oneOf(AVOIDABLE_BY),
    })),
    v.maxLength(500),
  ),
});

type InputLimits = Pick<Settings["values"], "patch_limit" | "feedback_limit">;
type ClassifiedChange = Omit<AnalysedChange, "attribution" | "lines">;

interface RecordFacts {
  meta: RecordMeta;
  corrections: readonly Correction[];
}

/** A failed call is returned and noted in the record, which stays pending. */
export async function analyse(
  record: StoredRecord,
  client: AgentClient,
  limits: InputLimits,
): Promise<CallError | undefined> {
  const { meta } = record;
  const redactor = new Redactor(client.options.env);
  const corrections = readCorrections(record.folder);
  const { texts, truncated } = readAnalystInput(record, { corrections, limits, redactor });
  const quote = quoter(await digestValue(texts));
  const prompt = [
    analystPrompt.trim(),
    ...truncated.map((note) => `Truncated: ${note}. Do not guess at the rest.`),
    ...Object.entries(texts).filter(([, text]) => text).map(([name, text]) => quote(name, text)),
  ].join("\n\n");
  const callsBefore = client.calls.length;
  const answer = await askForFormat(client, {
    role: "analyst",
    prompt,
    packet: { record: meta.id, commit: meta.commit, files: meta.files, truncated, ...texts },
    format: AnalystReply,
    subject: meta.id,
  });

  const stored = await updateRecord(record.folder, ({ meta: current, analysis }) => {
    for (const { agent, duration_ms, cost_usd, tokens } of client.calls.slice(callsBefore)) {
      analysis.calls.push({ agent, duration_ms, cost_usd, tokens });
    }
    // The commit was amended or followed up meanwhile, and the reply is about something else.
    if (current.updated_at !== meta.updated_at) return;
    if ("error" in answer) {
      analysis.error = answer.error;
      return;
    }
    const changes = answer.reply.changes.map((change) => cleanChange(change, { meta, corrections }, redactor));
    analysis.status = "done";
    analysis.error = null;
    analysis.truncated = truncated;
    analysis.changes = withAttribution(changes, { meta, corrections });
  });
  if (stored) record.analysis = stored.analysis;
  return "error" in answer ? answer : undefined;
}

/** The record's texts by name, redacted and within the limits. `truncated` says which were cut. */
function readAnalystInput(
  { folder, meta }: StoredRecord,
  { corrections, limits, redactor }: { corrections: readonly Correction[]; limits: InputLimits; redactor: Redactor },
): { texts: Record<string, string>; truncated: string[] } {
  const { patch_limit, feedback_limit } = limits;
  const texts: Record<string, string> = { task: meta.task };
  const truncated: string[] = [];
  /** Returns how many characters it added. */
  const add = (name: string, whole: string, limit: number): number => {
    const text = redactor.text(whole);
    if (text.length > limit) truncated.push(`${name} is cut to its first ${limit} of ${text.length} characters`);
    texts[name] = text.slice(0, limit);
    return Math.min(text.length, limit);
  };
  const followUps = meta.follow_ups.map(({ commit }) => followUpFiles(commit));
  const read = (files: readonly string[]) => withoutBinary(readRecordFiles(folder, files));
  add("feedback.md", read(["feedback.md", ...followUps.map(({ feedback }) => feedback)]), feedback_limit);

  // The corrected lines come first, but each patch takes only a share of the room, to leave some for the next.
  const patches = [
    { name: "review.patch", files: ["review.patch"], share: 0.7 },
    { name: "follow-up.patch", files: followUps.map(({ patch }) => patch), share: 0.7 },
    { name: "agent.patch", files: ["agent.patch"], share: 0.9 },
    { name: "hand-edit.patch", files: ["hand-edit.patch"], share: 1 },
  ];
  let room = patch_limit;
  room -= add("corrections", corrections.map(describeCorrection).join("\n"), Math.floor(room * 0.6));
  for (const { name, files, share } of patches) room -= add(name, read(files), Math.floor(room * share));
  return { texts, truncated };
}

function describeCorrection({ path, stage, by, asked, before, after }: Correction): string {
  const lines = [
    `## ${path}: ${stage}, ${by}`,
    ...asked ? [`Asked for with: ${JSON.stringify(asked)}`] : [],
    ...before.map((line) => `-${line}`),
    ...after.map((line) => `+${line}`),
  ];
  return `${lines.join("\n")}\n`;
}

function cleanChange(change: ClassifiedChange, facts: RecordFacts, redactor: Redactor): ClassifiedChange {
  const clean = (text: string) => redactor.text(text).slice(0, TEXT_LENGTH);
  return {
    ...change,
    file: knownPath(change.file, facts) ?? clean(change.file),
    summary: clean(change.summary),
    evidence: clean(change.evidence),
    root_cause: clean(change.root_cause),
  };
}

/** Models also name a file by its absolute path, with a line number, or with a patch's `a/` or `b/`. */
function knownPath(named: string, { meta, corrections }: RecordFacts): string | undefined {
  const { files, follow_ups, root } = meta;
  const paths = [...files, ...corrections, ...follow_ups.flatMap((followUp) => followUp.files)].map(({ path }) => path);
  const plain = named.replace(`${root}/`, "").replace(/:\d+(-\d+)?$/, "");
  return [named, plain, plain.replace(/^[ab.]\//, "")].find((path) => paths.includes(path));
}

/** Who made a change, and its size, come from the snapshots. A file's lines are shared evenly among its changes. */
function withAttribution(changes: readonly ClassifiedChange[], facts: RecordFacts): AnalysedChange[] {
  return changes.map((change) => {
    const { attribution, total } = reworkOf(change.file, facts);
    const inSameFile = changes.filter(({ file }) => file === change.file);
    const getsSpareLine = inSameFile.indexOf(change) < total % inSameFile.length;
    const lines = Math.floor(total / inSameFile.length) + (getsSpareLine ? 1 : 0);
    return { ...change, attribution, lines };
  });
}

function reworkOf(
  path: string,
  { meta, corrections }: RecordFacts,
): { attribution: AnalysedChange["attribution"]; total: number } {
  const lines = meta.files.find((file) => file.path === path)?.lines;
  const followedUp = meta.follow_ups
    .flatMap(({ files }) => files)
    .filter((file) => file.path === path)
    .reduce((sum, file) => sum + linesChanged(file), 0);
  const actors: AnalysedChange["attribution"][] = REVIEW_ACTORS.filter((actor) =>
    lines && linesChanged(lines[actor]) > 0
  );
  if (followedUp > 0) actors.push("follow_up");
  // Lines of a later turn, and those that a pushed commit corrects, show in neither of those.
  const corrected = corrections.filter((correction) => correction.path === path);
  if (actors.length === 0) actors.push(...new Set(corrected.map(({ by }) => by)));
  const [actor = "unknown"] = actors;
  return {
    attribution: actors.length > 1 ? "mixed" : actor,
    total: Math.max(
      followedUp + (lines ? linesChanged(lines.review) - linesChanged(lines.auto_fix) : 0),
      corrected.reduce((sum, { written }) => sum + written.length, 0),
    ),
  };
}
