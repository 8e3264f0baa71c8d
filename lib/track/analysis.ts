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
import { type AnalysedChange, AVOIDABLE_BY, CATEGORIES, type RecordMeta } from "../store/formats/tracked_record.ts";
import { Redactor } from "../store/redaction.ts";
import { followUpFiles } from "./chain/follow_up.ts";
import { sizeOf } from "./lines/measure.ts";
import { readRecordFile, type StoredRecord, updateRecord, withoutBinary } from "./records/record_store.ts";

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

type Limits = Pick<Settings["values"], "patch_limit" | "feedback_limit">;

/** Has the analyst classify what review changed. A failure is noted in the record, and loses nothing. */
export async function analyse(
  record: StoredRecord,
  client: AgentClient,
  limits: Limits,
): Promise<CallError | undefined> {
  const { meta } = record;
  const redactor = new Redactor(client.options.env);
  const { material, truncated } = gather(record, { ...limits, redactor });
  const facts = { commit: meta.commit, files: meta.files, truncated };
  const quote = quoter(await digestValue(material));
  const prompt = [
    analystPrompt.trim(),
    ...truncated.map((note) => `Truncated: ${note}. Do not guess at the rest.`),
    ...Object.entries(material).flatMap(([name, text]) => text ? quote(name, text) : []),
  ].join("\n\n");
  const packet = { record: meta.id, ...facts, ...material };
  const callsBefore = client.calls.length;
  const answer = await askForFormat(client, {
    role: "analyst",
    prompt,
    packet,
    format: AnalystReply,
    subject: meta.id,
  });

  const stored = await updateRecord(record.folder, ({ meta: now, analysis }) => {
    analysis.calls.push(
      ...client.calls.slice(callsBefore).map(({ agent, duration_ms, cost_usd, tokens }) => ({
        agent,
        duration_ms,
        cost_usd,
        tokens,
      })),
    );
    // The commit was amended or followed up meanwhile, and the reply is about something else.
    if (now.updated_at !== meta.updated_at) return;
    if ("error" in answer) return void (analysis.error = answer.error);
    const clean = (text: string) => redactor.text(text).slice(0, TEXT_LENGTH);
    const changes = answer.reply.changes.map((change) => ({
      ...change,
      file: knownPath(change.file, meta) ?? clean(change.file),
      summary: clean(change.summary),
      evidence: clean(change.evidence),
      root_cause: clean(change.root_cause),
    }));
    Object.assign(analysis, { status: "done", error: null, truncated, changes: withAttribution(changes, meta) });
  });
  if (stored) record.analysis = stored.analysis;
  return "error" in answer ? answer : undefined;
}

function gather(
  { folder, meta }: StoredRecord,
  { patch_limit, feedback_limit, redactor }: Limits & { redactor: Redactor },
): { material: Record<string, string>; truncated: string[] } {
  const read = (names: readonly string[]) =>
    redactor.text(withoutBinary(names.map((name) => readRecordFile(folder, name)).join("")));
  const followUps = meta.follow_ups.map(({ commit }) => followUpFiles(commit));
  const truncated: string[] = [];
  const cut = (name: string, text: string, limit: number) => {
    if (text.length > limit) truncated.push(`${name} is cut to its first ${limit} of ${text.length} characters`);
    return text.slice(0, limit);
  };
  const material: Record<string, string> = {
    task: meta.task,
    "feedback.md": cut(
      "feedback.md",
      read(["feedback.md", ...followUps.map(({ feedback }) => feedback)]),
      feedback_limit,
    ),
  };
  // What review changed comes first, but leaves room for the version that it changed.
  let left = patch_limit;
  for (
    const [name, files, share] of [
      ["review.patch", ["review.patch"], 0.7],
      ["follow-up.patch", followUps.map(({ patch }) => patch), 0.7],
      ["agent.patch", ["agent.patch"], 0.9],
      ["hand-edit.patch", ["hand-edit.patch"], 1],
    ] as const
  ) {
    material[name] = cut(name, read(files), Math.floor(left * share));
    left -= material[name].length;
  }
  return { material, truncated };
}

function knownPath(named: string, { files, follow_ups, root }: RecordMeta): string | undefined {
  const paths = [...files, ...follow_ups.flatMap(({ files }) => files)].map(({ path }) => path);
  const plain = named.replace(`${root}/`, "").replace(/:\d+(-\d+)?$/, "");
  return [named, plain, plain.replace(/^[ab.]\//, "")].find((path) => paths.includes(path));
}

function withAttribution(
  changes: readonly Omit<AnalysedChange, "attribution" | "lines">[],
  meta: RecordMeta,
): AnalysedChange[] {
  const byFile = Map.groupBy(changes, ({ file }) => file);
  return changes.map((change) => {
    const lines = meta.files.find(({ path }) => path === change.file)?.lines;
    const followed = meta.follow_ups.flatMap(({ files }) => files).filter(({ path }) => path === change.file).reduce(
      (sum, file) => sum + sizeOf(file),
      0,
    );
    const actors = [
      ...REVIEW_ACTORS.filter((actor) => lines && sizeOf(lines[actor]) > 0),
      ...followed ? ["follow_up" as const] : [],
    ];
    const [total, sharers] = [followed + (lines ? sizeOf(lines.review) : 0), byFile.get(change.file)!];
    const share = Math.floor(total / sharers.length) + (sharers.indexOf(change) < total % sharers.length ? 1 : 0);
    return { ...change, attribution: actors.length > 1 ? "mixed" : actors[0] ?? "unknown", lines: share };
  });
}
