import { extname } from "pathe";
import { patternProblem, TOO_SLOW } from "../../config/pattern.ts";
import type { Rule } from "../../config/schema.ts";
import { digestValue } from "../../digest.ts";
import { exists } from "../../disk.ts";
import { formatJson, PRIVATE_FOLDER, readRecord, writeAtomically } from "../../store/files.ts";
import { type Proposal, ProposalsSchema } from "../../store/formats/proposals.ts";
import type { Category } from "../../store/formats/tracked_record.ts";
import { folderKey } from "../../store/state_folder.ts";
import { repoName } from "../../track/records/record_store.ts";
import { shellWord } from "../../wording.ts";
import { type Row, sum } from "../rows.ts";
import { commonest } from "../totals.ts";
import { backtest, type PatternUse, readArchived } from "./archive.ts";
import type { Grouping } from "./grouping.ts";
import type { Occurrence } from "./occurrences.ts";

const PROPOSALS_SHOWN = 15;
const PROPOSALS_KEPT = 200;
const EXAMPLES = 5;
const CANDIDATES_TRIED = 3;

export interface SuggestOptions {
  rows: readonly Row[];
  adopted: readonly Rule[];
  minCount: number;
  warnings: string[];
}

/** The costliest first. Every number comes from the records, whoever made the groups. */
export async function propose(groups: readonly Grouping[], options: SuggestOptions): Promise<Proposal[]> {
  const countOf = ({ members }: Grouping) => new Set(members.map(({ record }) => record)).size;
  const recurring = groups.filter((group) => countOf(group) >= options.minCount).sort((a, b) =>
    countOf(b) - countOf(a)
  );
  const proposals = new Map<string, Proposal>();
  for (const group of recurring.slice(0, PROPOSALS_SHOWN)) {
    const { members, model_labelled } = group;
    const [title, remedy] = [oneLine(group.title, 120), oneLine(group.remedy, 400)];
    const gate = testedPattern(group, options);
    const [avoidable] = commonest(members, ({ avoidable_by }) => avoidable_by ?? "prompt");
    const usual = avoidable === "test"
      ? "test"
      : avoidable === "lint" || avoidable === "none"
      ? "reviewer"
      : "instruction";
    const kind = gate ? "pattern" : group.kind && group.kind !== "pattern" ? group.kind : usual;
    const id = `R-${(await digestValue(gate ? [gate.pattern, gate.paths] : remedy)).slice(-5)}`;
    if (options.adopted.some((rule) => rule.id === id) || proposals.has(id)) continue;
    proposals.set(id, {
      ...{ id, title, kind, remedy, model_labelled, paths: group.paths, backtest: null, ...gate },
      category: commonest(members.filter(({ category }) => category), ({ category }) => category!)[0] as
        | Category
        | undefined,
      count: countOf(group),
      lines: sum(members, ({ lines }) => lines),
      examples: members.slice(-EXAMPLES).map(({ record, row, file, summary }) => ({
        record,
        folder: row?.folder ?? null,
        file,
        summary,
      })),
    });
  }
  return [...proposals.values()].sort((a, b) => b.count - a.count || b.lines - a.lines);
}

function oneLine(text: string, length: number): string {
  return text.replace(/[\s\p{Cc}\p{Cf}]+/gu, " ").trim().slice(0, length);
}

function testedPattern(
  group: Grouping,
  { rows, warnings }: SuggestOptions,
): (PatternUse & Pick<Proposal, "backtest">) | undefined {
  const { pattern, title } = group;
  if (pattern) {
    const use = { pattern, paths: group.paths };
    const problem = patternProblem(pattern);
    const result = problem ? undefined : backtest(use, rows);
    const isBlind = result?.first_versions_caught === 0 && group.members.some(({ row }) => row);
    if (result && !isBlind) return { ...use, backtest: result };
    warnings.push(
      `"${oneLine(title, 120)}" is not proposed as a gate: ${
        problem ? `its pattern ${problem}` : isBlind ? "its pattern would have caught nothing" : TOO_SLOW
      }`,
    );
  }
  if (group.kind && group.kind !== "pattern") return undefined;
  for (const use of derivedPatterns(group.members).slice(0, CANDIDATES_TRIED)) {
    const result = backtest(use, rows);
    // Nobody has judged a derived pattern, so it must earn its place.
    if (result && result.first_versions_caught >= 2 && result.fires_on_accepted * 4 <= result.first_versions_caught) {
      return { ...use, backtest: result };
    }
  }
}

/** The calls and names that review took out of most of these commits, and left in none of them. */
function derivedPatterns(members: readonly Occurrence[]): PatternUse[] {
  const tokensOf = (lines: readonly { text: string }[]) =>
    new Set(
      lines.flatMap(({ text }) => text.slice(0, 1000).match(/[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*\(?/g) ?? []),
    );
  const perRecord = [...Map.groupBy(members.filter(({ row }) => row).slice(-50), ({ row }) => row!)].map(
    ([row, some]) => {
      const { removed, accepted } = readArchived(row);
      return tokensOf(removed.filter(({ path }) => some.some(({ file }) => file === path))).difference(
        tokensOf(accepted),
      );
    },
  );
  const isForLint = commonest(members, ({ avoidable_by }) => avoidable_by ?? "")[0] === "lint";
  const weight = (token: string) => +token.endsWith("(") + +token.includes(".");
  const extensions = [...new Set(members.map(({ file }) => extname(file)))];
  const paths = extensions.every((extension) => /^\.\w+$/.test(extension))
    ? extensions.map((extension) => `**/*${extension}`)
    : undefined;
  return [...Map.groupBy(perRecord.flatMap((tokens) => [...tokens]), (token) => token)]
    .filter(([token, { length }]) =>
      length >= Math.max(2, perRecord.length * 0.6) && token.length >= 3 && (isForLint || weight(token) > 0)
    )
    .sort(([a, inA], [b, inB]) => inB.length - inA.length || weight(b) - weight(a) || b.length - a.length)
    .map(([token]) => ({
      pattern: `(?<![\\w$.])${token.replace(/[.($]/g, "\\$&")}${token.endsWith("(") ? "" : "\\b"}`,
      paths,
    }));
}

async function proposalsPath(home: string, commonDir: string): Promise<string> {
  return `${home}/rules/${await folderKey(repoName(commonDir), commonDir)}.json`;
}

export async function readProposals(home: string, commonDir: string): Promise<Proposal[]> {
  const path = await proposalsPath(home, commonDir);
  const hint = `Run "rm ${shellWord(path)}", then: rereview rules suggest`;
  return exists(path)
    ? readRecord(path, ProposalsSchema, { what: "list of proposals", kind: "broken", hint }).proposals
    : [];
}

/** Earlier proposals stay, so an id that was once shown can still be adopted. */
export async function storeProposals(home: string, commonDir: string, fresh: readonly Proposal[]): Promise<void> {
  const earlier = (await readProposals(home, commonDir)).filter(({ id }) => !fresh.some((other) => other.id === id));
  Deno.mkdirSync(`${home}/rules`, PRIVATE_FOLDER);
  writeAtomically(
    await proposalsPath(home, commonDir),
    formatJson({ schema: 1, proposals: [...earlier, ...fresh].slice(-PROPOSALS_KEPT) }),
  );
}
