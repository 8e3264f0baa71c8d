// Turns groups of recurring problems into proposals for rules, and keeps those for `rules adopt`.

import type { Rule } from "../../config/schema.ts";
import { digestValue } from "../../digest.ts";
import { exists } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { formatJson, PRIVATE_FOLDER, writeAtomically } from "../../store/files.ts";
import { type Proposal, ProposalsSchema, type StoredProposals } from "../../store/formats/proposals.ts";
import { folderKey, StateFolder } from "../../store/state_folder.ts";
import { repoName } from "../../track/records/record_store.ts";
import { readOrFindDamage, type ValueOrDamage } from "../../track/stored_file.ts";
import { type Row, sum } from "../rows.ts";
import { commonest } from "../totals.ts";
import type { Grouping } from "./grouping.ts";
import { derivePattern, type TestedPattern, testModelsPattern } from "./patterns.ts";
import { isCaughtByRules, repeatsProposals } from "./settled.ts";

const GROUPS_TRIED = 30;
const PROBLEMS_KEPT = 100;
const PROPOSALS_KEPT = 200;
const EXAMPLES = 5;
const TITLE_LENGTH = 120;
export const REMEDY_LENGTH = 400;

export interface SuggestOptions {
  rows: readonly Row[];
  adopted: readonly Rule[];
  earlier: Pick<StoredProposals, "proposals" | "dismissed">;
  minCount: number;
  /** How many proposals are wanted. */
  most: number;
  warnings: string[];
}

export interface Proposed {
  proposal: Proposal;
  group: Grouping;
}

/** The most frequent come first. Every number comes from the records, whoever made the groups. */
export async function propose(groups: readonly Grouping[], options: SuggestOptions): Promise<Proposed[]> {
  const { adopted, earlier, minCount, most } = options;
  const recurring = groups.map((group) => ({ group, count: countOf(group) })).filter(({ count }) => count >= minCount);
  recurring.sort((a, b) => b.count - a.count);
  const takenIds = new Set([...adopted, ...earlier.dismissed].map(({ id }) => id));
  const decided = [...earlier.dismissed, ...earlier.proposals.filter(({ id }) => takenIds.has(id))];
  const proposed: Proposed[] = [];
  for (const { group } of recurring.slice(0, GROUPS_TRIED)) {
    if (proposed.length === most) break;
    if (repeatsProposals(group.members, decided) || isCaughtByRules(group.members, adopted)) continue;
    const proposal = await proposalFor(group, findPattern(group, options));
    if (!takenIds.has(proposal.id)) proposed.push({ proposal, group });
    takenIds.add(proposal.id);
  }
  return proposed.sort(({ proposal: a }, { proposal: b }) => b.count - a.count || b.lines - a.lines);
}

/** The id follows from what the rule does, so the same rule gets the same id in a later run and in another clone. */
export async function ruleId(
  { remedy, pattern, paths }: Pick<Proposal, "remedy" | "pattern" | "paths">,
): Promise<string> {
  const subject = pattern ?? remedy;
  return `R-${(await digestValue(pattern || paths ? [subject, paths] : subject)).slice(-5)}`;
}

function countOf({ members }: Grouping): number {
  return new Set(members.map(({ record }) => record)).size;
}

export function oneLine(text: string, length: number): string {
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
  const [category] = commonest(members.filter((member) => member.category), (member) => member.category);
  return {
    id: await ruleId({ remedy, ...pattern }),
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
      folder: row?.folder || null,
      file,
      summary,
    })),
    problems: members.slice(-PROBLEMS_KEPT).map(({ id }) => id),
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

export const NO_PROPOSALS: StoredProposals = { schema: 1, proposals: [], dismissed: [] };

function readProposalsFile(path: string): ValueOrDamage<StoredProposals> {
  return exists(path) ? readOrFindDamage(path, ProposalsSchema, "list of proposals") : { value: NO_PROPOSALS };
}

/** All that can be named by id, the dismissed ones too. */
export async function readProposals(home: string, commonDir: string): Promise<Proposal[]> {
  const stored = readProposalsFile(await proposalsPath(home, commonDir));
  if ("damage" in stored) throw new Failure("broken", stored.damage, "rereview rules suggest");
  return [...stored.value.proposals, ...stored.value.dismissed];
}

/** A damaged list reads as empty, and the next write replaces it. */
export async function earlierProposals(home: string, commonDir: string): Promise<StoredProposals> {
  const stored = readProposalsFile(await proposalsPath(home, commonDir));
  return "value" in stored ? stored.value : NO_PROPOSALS;
}

async function updateProposals(
  home: string,
  commonDir: string,
  change: (stored: StoredProposals) => Partial<StoredProposals>,
): Promise<void> {
  Deno.mkdirSync(`${home}/rules`, PRIVATE_FOLDER);
  using _lock = await new StateFolder(`${home}/rules`).lock(".lock");
  const stored = await earlierProposals(home, commonDir);
  writeAtomically(await proposalsPath(home, commonDir), formatJson({ ...stored, ...change(stored) }));
}

/** Earlier proposals stay, so an id that was once shown can still be adopted. */
export async function storeProposals(home: string, commonDir: string, fresh: readonly Proposal[]): Promise<void> {
  await updateProposals(home, commonDir, ({ proposals }) => {
    const kept = proposals.filter(({ id }) => !fresh.some((proposal) => proposal.id === id));
    return { proposals: [...kept, ...fresh].slice(-PROPOSALS_KEPT) };
  });
}

export async function setDismissed(
  home: string,
  commonDir: string,
  { proposal, dismissed }: { proposal: Proposal; dismissed: boolean },
): Promise<void> {
  await updateProposals(home, commonDir, (stored) => {
    const others = stored.dismissed.filter(({ id }) => id !== proposal.id);
    return { dismissed: dismissed ? [...others, proposal] : others };
  });
}
