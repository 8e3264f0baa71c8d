// Has the summarizer group a report's problems into themes.

import * as v from "valibot";
import summarizerPrompt from "../../adapters/prompts/summarizer.md" with { type: "text" };
import type { AgentClient } from "../agent/client.ts";
import type { CallError } from "../agent/driver.ts";
import { listing, quoter } from "../agent/quoting.ts";
import { askForFormat } from "../agent/ask.ts";
import { NonEmptyText } from "../agent/reply_format.ts";
import { digestValue } from "../digest.ts";
import { Redactor } from "../store/redaction.ts";
import { sum } from "./rows.ts";
import type { Problem } from "./totals.ts";

const SummarizerReply = v.object({
  themes: v.pipe(
    v.array(v.object({ title: NonEmptyText, records: v.array(v.string()), remedy: v.string() })),
    v.maxLength(100),
  ),
});

export interface Theme {
  title: string;
  remedy: string;
  records: string[];
  /** All the lines that the problems in those records cost. */
  lines: number;
}

/** The last of `items` that fit in `limit` characters of JSON. */
export function newestWithin<T extends object>(items: readonly T[], limit: number): T[] {
  const kept: T[] = [];
  let characters = 0;
  for (const item of items.toReversed()) {
    characters += JSON.stringify(item).length;
    if (characters > limit) break;
    kept.push(item);
  }
  return kept.reverse();
}

/** The model only groups and names. An id that it makes up counts for nothing. */
export async function findThemes(
  problems: readonly Problem[],
  { client, limit, warnings }: { client: AgentClient; limit: number; warnings: string[] },
): Promise<Theme[] | CallError> {
  const listed = newestWithin(
    problems.map(({ row, file, category, summary, root_cause, avoidable_by }) => ({
      record: row.id,
      file,
      category,
      summary,
      root_cause,
      avoidable_by,
    })),
    limit,
  );
  if (listed.length < problems.length) {
    warnings.push(
      `The themes cover the latest ${listed.length} of ${problems.length} problems (the setting patch_limit)`,
    );
  }
  const quote = quoter(await digestValue(listed));
  const prompt = `${summarizerPrompt}\n${quote("problems", listing(listed))}\n`;
  const packet = { records: [...new Set(listed.map(({ record }) => record))], problems: listed };
  const answer = await askForFormat(client, {
    role: "summarizer",
    prompt,
    packet,
    format: SummarizerReply,
    subject: "themes",
  });
  if ("error" in answer) return answer;
  const byRecord = Map.groupBy(problems, ({ row }) => row.id);
  const redactor = new Redactor(client.options.env);
  const themes: Theme[] = [];
  for (const { title, remedy, records } of answer.reply.themes) {
    const known = [...new Set(records)].filter((id) => byRecord.has(id));
    if (known.length === 0) continue;
    themes.push({
      title: redactor.text(title).slice(0, 200),
      remedy: redactor.text(remedy).slice(0, 1000),
      records: known,
      lines: sum(known.flatMap((id) => byRecord.get(id) ?? []), ({ lines }) => lines),
    });
  }
  return themes.sort((a, b) => b.records.length - a.records.length);
}
