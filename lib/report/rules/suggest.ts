// Turns groups of recurring problems into proposals for rules, and keeps those for `rules adopt`.

import type { Rule } from "../../config/schema.ts";
import { digestValue } from "../../digest.ts";
import { exists } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { formatJson, PRIVATE_FOLDER, writeAtomically } from "../../store/files.ts";
import { type Proposal, ProposalsSchema } from "../../store/formats/proposals.ts";
import { folderKey } from "../../store/state_folder.ts";
import { repoName } from "../../track/records/record_store.ts";
import { readOrFindDamage, type ValueOrDamage } from "../../track/stored_file.ts";
import { type Row, sum } from "../rows.ts";
import { commonest } from "../totals.ts";
import type { Grouping } from "./grouping.ts";
import { derivePattern, type TestedPattern, testModelsPattern } from "./patterns.ts";

const PROPOSALS_SHOWN = 15;
const PROPOSALS_KEPT = 200;
const EXAMPLES = 5;
const TITLE_LENGTH = 120;
const REMEDY_LENGTH = 400;

export interface SuggestOptions {
  rows: readonly Row[];
  adopted: readonly Rule[];
  minCount: number;
  warnings: string[];
}

/** The most frequent come first. Every number comes from the records, whoever made the groups. */
export async function propose(groups: readonly Grouping[], options: SuggestOptions): Promise<Proposal[]> {
  const recurring = groups.filter((group) => countOf(group) >= options.minCount);
  recurring.sort((a, b) => countOf(b) - countOf(a));
  const proposals = new Map<string, Proposal>();
  for (const group of recurring.slice(0, PROPOSALS_SHOWN)) {
    const proposal = await proposalFor(group, findPattern(group, options));
    const isKnown = proposals.has(proposal.id) || options.adopted.some(({ id }) => id === proposal.id);
    if (!isKnown) proposals.set(proposal.id, proposal);
  }
  return [...proposals.values()].sort((a, b) => b.count - a.count || b.lines - a.lines);
}

function countOf({ members }: Grouping): number {
  return new Set(members.map(({ record }) => record)).size;
}

function oneLine(text: string, length: number): string {
  return text.replace(/[\s\p{Cc}\p{Cf}]+/gu, " ").trim().slice(0, length);
}

function findPattern(group: Grouping, { rows, warnings }: SuggestOptions): TestedPattern | undefined {
  const { pattern, paths, members, kind } = group;
  if (pattern) {
    const tested = testModelsPattern({ pattern, paths }, { members, rows });
    if (!("rejected" in tested)) return tested;
    warnings.push(`"${oneLine(group.title, TITLE_LENGTH)}" is not proposed as a gate: ${tested.rejected}`);
  }
  if (kind && kind !== "pattern") return undefined;
  return derivePattern(members, rows);
}

async function proposalFor(group: Grouping, pattern: TestedPattern | undefined): Promise<Proposal> {
  const { members } = group;
  const remedy = oneLine(group.remedy, REMEDY_LENGTH);
  // The id follows from what the rule does, so the same rule gets the same id in a later run.
  const digest = await digestValue(pattern ? [pattern.pattern, pattern.paths] : remedy);
  const [category] = commonest(members.filter((member) => member.category), (member) => member.category);
  return {
    id: `R-${digest.slice(-5)}`,
    title: oneLine(group.title, TITLE_LENGTH),
    kind: pattern ? "pattern" : kindWithoutPattern(group),
    remedy,
    model_labelled: group.model_labelled,
    paths: group.paths,
    backtest: null,
    ...pattern,
    category,
    count: countOf(group),
    lines: sum(members, ({ lines }) => lines),
    examples: members.slice(-EXAMPLES).map(({ record, row, file, summary }) => ({
      record,
      folder: row?.folder ?? null,
      file,
      summary,
    })),
  };
}

function kindWithoutPattern({ kind, members }: Grouping): Proposal["kind"] {
  if (kind && kind !== "pattern") return kind;
  const [avoidableBy] = commonest(members, ({ avoidable_by }) => avoidable_by ?? "prompt");
  if (avoidableBy === "test") return "test";
  if (avoidableBy === "lint" || avoidableBy === "none") return "reviewer";
  return "instruction";
}

async function proposalsPath(home: string, commonDir: string): Promise<string> {
  return `${home}/rules/${await folderKey(repoName(commonDir), commonDir)}.json`;
}

function readProposalsFile(path: string): ValueOrDamage<{ proposals: Proposal[] }> {
  return exists(path) ? readOrFindDamage(path, ProposalsSchema, "list of proposals") : { value: { proposals: [] } };
}

export async function readProposals(home: string, commonDir: string): Promise<Proposal[]> {
  const stored = readProposalsFile(await proposalsPath(home, commonDir));
  if ("damage" in stored) throw new Failure("broken", stored.damage, "rereview rules suggest");
  return stored.value.proposals;
}

/** Earlier proposals stay, so an id that was once shown can still be adopted. A damaged list is replaced. */
export async function storeProposals(home: string, commonDir: string, fresh: readonly Proposal[]): Promise<void> {
  const path = await proposalsPath(home, commonDir);
  const stored = readProposalsFile(path);
  const earlier = "value" in stored ? stored.value.proposals : [];
  const kept = earlier.filter(({ id }) => !fresh.some((proposal) => proposal.id === id));
  Deno.mkdirSync(`${home}/rules`, PRIVATE_FOLDER);
  writeAtomically(path, formatJson({ schema: 1, proposals: [...kept, ...fresh].slice(-PROPOSALS_KEPT) }));
}
