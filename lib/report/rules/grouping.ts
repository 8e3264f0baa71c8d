// Groups the problems that may share one rule: by what they plainly have in common, or by asking the summarizer.

import * as v from "valibot";
import rulesPrompt from "../../../adapters/prompts/rules.md" with { type: "text" };
import type { AgentClient } from "../../agent/client.ts";
import type { CallError } from "../../agent/driver.ts";
import { listing, quoter } from "../../agent/quoting.ts";
import { askForFormat } from "../../agent/ask.ts";
import { NonEmptyText, oneOf } from "../../agent/reply_format.ts";
import { expandBraces, matchAny } from "../../config/glob.ts";
import { digestValue } from "../../digest.ts";
import { RULE_KINDS } from "../../store/formats/kinds.ts";
import type { Proposal } from "../../store/formats/proposals.ts";
import { Redactor } from "../../store/redaction.ts";
import { newestWithin } from "../themes.ts";
import { commonest } from "../totals.ts";
import { readRecordedLines } from "./archive.ts";
import type { Occurrence } from "./occurrences.ts";

const LINES_SHOWN = 3;
const OCCURRENCES_READ = 500;

export interface Grouping
  extends Pick<Proposal, "title" | "remedy" | "model_labelled">, Partial<Pick<Proposal, "kind" | "pattern" | "paths">> {
  members: Occurrence[];
}

/** Groups by category and folder, or by a gate's rule, with no model call. */
export function groupPlainly(occurrences: readonly Occurrence[]): Grouping[] {
  return [...Map.groupBy(occurrences, ({ kinship }) => kinship)].map(([title, members]) => ({
    title,
    remedy: `Do not repeat this, which review keeps correcting: ${commonest(members, ({ summary }) => summary)[0]}`,
    members,
    model_labelled: false,
  }));
}

const RulesReply = v.object({
  themes: v.pipe(
    v.array(v.object({
      title: NonEmptyText,
      records: v.array(v.string()),
      remedy: NonEmptyText,
      kind: v.nullish(oneOf(RULE_KINDS)),
      pattern: v.nullish(v.pipe(v.string(), v.maxLength(500))),
      paths: v.nullish(v.pipe(v.array(v.pipe(v.string(), v.maxLength(200))), v.maxLength(20))),
    })),
    v.maxLength(50),
  ),
});

/** `removed` samples the lines that review took out of the file, so that the model can write a pattern for them. */
function describeForModel(occurrence: Occurrence, redactor: Redactor): { record: string; [key: string]: unknown } {
  const { id, record, file, category, summary, root_cause, avoidable_by, row } = occurrence;
  const removedLines = row?.folder ? readRecordedLines(row).removed.filter(({ path }) => path === file) : undefined;
  const removed = removedLines?.slice(0, LINES_SHOWN).map(({ text }) => redactor.text(text).trim().slice(0, 160));
  return { id, record, file, category, summary, root_cause, avoidable_by, removed };
}

export async function groupByMeaning(
  occurrences: readonly Occurrence[],
  { client, limit, warnings }: { client: AgentClient; limit: number; warnings: string[] },
): Promise<Grouping[] | CallError> {
  const redactor = new Redactor(client.options.env);
  const described = occurrences.slice(-OCCURRENCES_READ).map((occurrence) => describeForModel(occurrence, redactor));
  const problems = newestWithin(described, limit);
  if (problems.length < occurrences.length) {
    warnings.push(
      `The latest ${problems.length} of ${occurrences.length} problems were grouped (the setting patch_limit)`,
    );
  }
  const quote = quoter(await digestValue(problems));
  const prompt = `${rulesPrompt}\n${quote("problems", listing(problems))}\n`;
  const packet = { records: [...new Set(problems.map(({ record }) => record))], problems };
  const answer = await askForFormat(client, {
    role: "summarizer",
    prompt,
    packet,
    format: RulesReply,
    subject: "rules",
  });
  if ("error" in answer) return answer;
  return answer.reply.themes.map(({ title, remedy, records, kind, pattern, paths }) => {
    const named = new Set(records);
    const members = occurrences.filter(({ id, record }) => named.has(id) || named.has(record));
    // A glob that misses every example would switch the rule off.
    const fitting = paths?.filter((glob) => expandBraces(glob) && members.some(({ file }) => matchAny([glob])(file)));
    return {
      title: redactor.text(title),
      remedy: redactor.text(remedy),
      kind: kind ?? undefined,
      pattern: pattern || undefined,
      paths: fitting?.length ? fitting : undefined,
      members,
      model_labelled: true,
    };
  });
}
