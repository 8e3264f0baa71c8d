// What a report opens with: the corrections that recur most, each with an example and the command that adopts its rule.

import { loadConfig } from "../config/load.ts";
import type { Rule } from "../config/schema.ts";
import { isFolder, pathInside } from "../disk.ts";
import { Failure } from "../failure.ts";
import { commonDir, openRepository } from "../git/repository.ts";
import type { Environment } from "../process/find_program.ts";
import type { Proposal } from "../store/formats/proposals.ts";
import { Redactor } from "../store/redaction.ts";
import { shellWord } from "../wording.ts";
import { oldestFirst, type Row } from "./rows.ts";
import { type Example, exampleFrom, shortened } from "./rules/examples.ts";
import { type Grouping, groupPlainly } from "./rules/grouping.ts";
import { type Occurrence, occurrencesIn } from "./rules/occurrences.ts";
import {
  earlierProposals,
  NO_PROPOSALS,
  propose,
  type Proposed,
  REMEDY_LENGTH,
  storeProposals,
} from "./rules/suggest.ts";
import { groupByRemovedCall } from "./rules/unanalysed.ts";
import type { Theme } from "./themes.ts";
import { commonest } from "./totals.ts";

const RECURRING_SHOWN = 5;
const LATEST_SHOWN = 3;
/** How many records are opened in the search for an example. */
const RECORDS_TRIED = 20;

export interface Recurring
  extends Pick<Proposal, "id" | "kind" | "remedy" | "pattern" | "paths" | "backtest" | "count" | "lines"> {
  repo: string;
  title: string;
  /** What its corrections have in common, where `title` only describes the commonest. */
  group: string | null;
  /** How many of `count` are in records from before the report. */
  earlier: number;
  /** A model classed or grouped its corrections. */
  model_labelled: boolean;
  /** Null where only teammates' records have it, since those hold no source. */
  example: Example | null;
  command: string;
}

interface Surroundings {
  home: string;
  env: Environment;
  /** The folder in which the commands will be typed. */
  cwd: string;
  /** The records that earlier reports have covered. */
  reported?: readonly Row[];
  warnings: string[];
}

/**
 * A correction in `rows` also recurs if its like is in `reported`, or frequent reports would never show one.
 * Stores the proposals too, so that the commands work as they are shown.
 */
export async function findRecurring(
  rows: readonly Row[],
  themes: readonly Theme[],
  { home, env, cwd, reported = [], warnings }: Surroundings,
): Promise<Recurring[]> {
  const found: (Proposed & { repo: string; clone?: Clone })[] = [];
  const reportedRows = new Set<Row | undefined>(reported);
  const isNew = ({ row }: Occurrence) => !reportedRows.has(row);
  for (const [repo, covered] of Map.groupBy(rows, ({ repo }) => repo)) {
    const own = oldestFirst([...reported.filter((row) => row.repo === repo), ...covered]);
    const groups = [...groupsOf(occurrencesIn(own, []), themes), ...groupByRemovedCall(own)]
      .filter(({ members }) => members.some(isNew));
    if (groups.length === 0) continue;
    const clone = await cloneOf(own, env);
    const earlier = clone ? await earlierProposals(home, clone.commonDir) : NO_PROPOSALS;
    const options = { rows: own, adopted: clone?.rules ?? [], earlier, minCount: 2, most: RECURRING_SHOWN, warnings };
    const proposed = await propose(groups, options);
    if (clone && proposed.length > 0) {
      await storeProposals(home, clone.commonDir, proposed.map(({ proposal }) => proposal));
    }
    found.push(...proposed.map((each) => ({ ...each, repo, clone })));
  }
  const redactor = new Redactor(env);
  found.sort((a, b) => b.proposal.count - a.proposal.count);
  return found.slice(0, RECURRING_SHOWN).map(({ proposal, group, repo, clone }) => {
    const { id, kind, remedy, pattern, paths, backtest, count, lines } = proposal;
    const [summary = ""] = commonest(group.members, (member) => member.summary);
    const isByCategory = !group.model_labelled && !group.pattern;
    return {
      ...{ id, repo, kind, remedy, pattern, paths, backtest, count, lines },
      // The summary becomes the rule's text, so the title shows as much of it as the rule will hold.
      title: isByCategory ? shortened(summary, REMEDY_LENGTH) : proposal.title,
      group: isByCategory ? proposal.title : null,
      earlier: count - new Set(group.members.filter(isNew).map(({ record }) => record)).size,
      model_labelled: isByCategory || group.model_labelled,
      example: exampleOf(group.members, { summary, pattern, redactor }),
      command: commandFor(proposal, { clone, cwd }),
    };
  });
}

/** For a report in which nothing recurs yet. */
export function latestExamples(rows: readonly Row[], env: Environment): Example[] {
  const redactor = new Redactor(env);
  const corrected = rows.filter(({ folder, corrections }) => folder && corrections?.corrected !== 0);
  const examples = corrected.slice(-RECORDS_TRIED).reverse().flatMap((row) => exampleFrom(row, { redactor }) ?? []);
  return examples.slice(0, LATEST_SHOWN);
}

/** A theme names records, which can hold other problems too, so it takes only those of its commonest category. */
function groupsOf(occurrences: readonly Occurrence[], themes: readonly Theme[]): Grouping[] {
  let left = occurrences;
  const groups: Grouping[] = [];
  for (const { title, remedy, records } of themes.filter(({ remedy }) => remedy.trim())) {
    const named = new Set(records);
    const inRecords = left.filter(({ record }) => named.has(record));
    const [category] = commonest(inRecords, (occurrence) => occurrence.category);
    const members = new Set(inRecords.filter((occurrence) => occurrence.category === category));
    if (members.size < 2) continue;
    groups.push({ title, remedy, members: [...members], model_labelled: true });
    left = left.filter((occurrence) => !members.has(occurrence));
  }
  return [...groups, ...groupPlainly(left)];
}

/** The latest that fits the title, if there is one. */
function exampleOf(
  members: readonly Occurrence[],
  { summary, pattern, redactor }: { summary: string; pattern?: string; redactor: Redactor },
): Example | null {
  const local = members.filter(({ row }) => row?.folder);
  const typical = local.filter((member) => member.summary === summary);
  for (const { row, file } of [...local.slice(-RECORDS_TRIED), ...typical.slice(-RECORDS_TRIED)].reverse()) {
    const example = row && exampleFrom(row, { file, pattern, redactor });
    if (example) return example;
  }
  return null;
}

interface Clone {
  root: string;
  commonDir: string;
  rules: Rule[];
}

/** Undefined if the repository is not on this machine any more, or its config is broken, which its rules warn of. */
async function cloneOf(rows: readonly Row[], env: Environment): Promise<Clone | undefined> {
  const folder = [...new Set(rows.map(({ root }) => root))].findLast(isFolder);
  if (!folder) return undefined;
  try {
    const repository = await openRepository(folder, { env, named: true });
    const { root } = repository;
    return { root, commonDir: commonDir(repository), rules: (await loadConfig(root)).values.rules };
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** With no clone there is nowhere to keep the proposal, so the command spells the rule out. */
function commandFor(proposal: Proposal, { clone, cwd }: { clone: Clone | undefined; cwd: string }): string {
  const { id, kind, remedy, pattern, paths = [] } = proposal;
  if (clone) {
    const isHere = pathInside(clone.root, cwd) !== undefined || clone.root === cwd;
    return `rereview rules adopt ${id}${isHere ? "" : ` --repo ${shellWord(clone.root)}`}`;
  }
  // A text that starts with a dash would be read as a flag.
  const words = [remedy.replace(/^[-\s]+/, "")];
  if (pattern) words.push("--pattern", pattern);
  else if (kind !== "instruction") words.push("--as", kind);
  for (const glob of paths) words.push("--paths", glob);
  return `rereview rules add ${words.map(shellWord).join(" ")}`;
}
