// `rereview verify`: does a PASS cover exactly this content? It writes nothing.

import { canonicalJson } from "../digest.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { isAncestor, listTree, resolveCommit } from "../git/history.ts";
import { FETCH_NOTES } from "../git/notes.ts";
import { sameVersion } from "../git/version.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import type { Covered, Verdict } from "../store/formats/acceptance.ts";
import { someOf } from "../wording.ts";
import { inScope } from "./charter/scope.ts";
import { currentAcceptance } from "./current_acceptance.ts";
import { fetchFirst } from "./merge/accepted_outcome.ts";
import { publishedVerdicts } from "./publish.ts";
import { AcceptanceStore } from "./verdict/acceptance_store.ts";
import { coveredChanges, differences, type Files, hashesOf, withChanges, withoutCharter } from "./verdict/content.ts";
import { describeOutweighing, outweighingFail } from "./verdict/outweighing_fail.ts";
import { firstRelatedVerdict } from "./verdict/related_verdicts.ts";
import { asItStandsNow, asNoteStandsHere } from "./verdict/withdrawal.ts";

export interface Verification {
  state: Verdict["verdict"] | "STALE" | "NONE";
  /** Null unless a verdict covers this very content. */
  verdict: Verdict["verdict"] | null;
  reason: string;
  next: string;
  charter: Verdict["charter"] | null;
  independence: Verdict["independence"];
  /** Whether that verdict was made under a local override of the config. Null if it does not say. */
  local_override: boolean | null;
  /** What differs. */
  files: string[];
  warnings: string[];
}

type Side = "inside" | "outside";

/** `commit` is the one that `files` are of. Leave it out for the worktree and the index. */
export async function verify(
  evidence: EvidenceStore,
  files: Files,
  { scopeOnly, commit }: { scopeOnly: boolean; commit?: string },
): Promise<Verification> {
  const { workspace } = evidence;
  const local = new Map(AcceptanceStore.all(evidence).map((acceptance) => [acceptance.state.id, acceptance]));
  const published = await publishedVerdicts(workspace, files);
  // What is known here of an acceptance outranks its notes.
  const verdicts = [
    ...[...local.values()].flatMap((acceptance) => acceptance.verdicts()),
    ...published.verdicts.filter(({ acceptance }) => !local.has(acceptance)),
  ].sort(newestFirst);
  const current = await isBehindHead(workspace, commit) ? await currentAcceptance(evidence) : undefined;

  const content = new ContentToVerify(files);
  let [match] = await content.matches(verdicts, ["inside", "outside"]);
  let inHand: Verdict[] = [];
  if (!match) {
    const tip = commit ?? workspace.repository.head;
    const id = current?.state.id ?? (await firstRelatedVerdict(workspace, verdicts, { files, tip }))?.acceptance;
    inHand = verdicts.filter(({ acceptance }) => acceptance === id);
    // An old charter with a narrow scope fits almost any content, so only the work in hand may match in part. Where
    // there is none, `--scope-only` may be asking about work that has been merged.
    const mayFitInPart = id === undefined && scopeOnly ? verdicts[0]?.acceptance : id;
    [match] = await content.matches(verdicts.filter(({ acceptance }) => acceptance === mayFitInPart), ["inside"]);
  }
  const ownAcceptance = match && local.get(match.acceptance);
  const found = match &&
    await (ownAcceptance ? asItStandsNow(ownAcceptance, match) : asNoteStandsHere(evidence, match));
  const failure = found?.verdict === "PASS" ? await content.failureBeside(found, verdicts) : undefined;
  const nearest = failure ?? found ?? inHand.find(({ verdict }) => verdict === "PASS") ?? inHand[0];
  const about = {
    charter: nearest?.charter ?? null,
    independence: nearest?.independence ?? null,
    local_override: nearest?.judged_under?.local_override ?? null,
    files: [],
    warnings: [...evidence.warnings, ...published.warnings],
  };
  if (!nearest) {
    const fetch = `If the verdict was published, run "${FETCH_NOTES}". Otherwise run: rereview accept init`;
    return {
      ...about,
      state: "NONE",
      verdict: null,
      reason: verdicts.length > 0 ? "There is no verdict on this work" : "There is no verdict",
      next: current ? "rereview accept review" : fetch,
    };
  }

  const { verdict, charter, covers } = nearest;
  const nextStep = (step: string) => local.has(nearest.acceptance) ? step : fetchFirst(step);
  if (found && failure) {
    const refusal = describeOutweighing(failure, found, local.get(failure.acceptance)?.state.branch);
    return { ...about, ...refusal, state: verdict, verdict };
  }
  const override = about.local_override ? ", judged under a local override of the config" : "";
  const named = `"${charter.title}" (revision ${charter.revision}${override})`;
  if (verdict === "BLOCKED" || (found && verdict === "FAIL")) {
    const reason = `Against ${named}: ${nearest.reason}`;
    return { ...about, state: verdict, verdict, reason, next: nextStep(nearest.next) };
  }
  const { outside } = await content.hashesFor(covers);
  if (found && (scopeOnly || (outside === covers.outside && outside === covers.outside_at_baseline))) {
    const reason = `A PASS against ${named} covers ${scopeOnly ? "the content in its scope" : "exactly this content"}`;
    return { ...about, state: "PASS", verdict, reason, next: "Change nothing before it is merged" };
  }

  const differing = await differingFiles(workspace, withoutCharter(files, covers.charter_file), covers);
  const listed = differing.filter((path) => !scopeOnly || inScope(covers.scope, path));
  const list = someOf(listed, 20) || "files that this clone cannot name without the charter's base commit";
  const stale = { ...about, files: listed, state: "STALE" as const, verdict: null };
  if (!found) {
    const reason = `The content differs from that of the ${verdict} against ${named}: ${list}`;
    return { ...stale, reason, next: nextStep("rereview accept review") };
  }
  return {
    ...stale,
    reason: `The PASS against ${named} does not cover what differs outside its scope: ${list}`,
    next:
      'Take those changes out; or, with "rereview accept amend", widen the scope or move the charter\'s base past them (--base); or run: rereview verify --scope-only',
  };
}

/** A PASS that `publish` found withdrawn keeps its time and its number, and the withdrawal comes first. */
function newestFirst(a: Verdict, b: Verdict): number {
  const isPass = ({ verdict }: Verdict) => Number(verdict === "PASS");
  return Date.parse(b.at) - Date.parse(a.at) || b.number - a.number || isPass(a) - isPass(b);
}

/** The branch's charter says nothing of a commit on another branch. */
async function isBehindHead({ repository }: Workspace, commit: string | undefined): Promise<boolean> {
  return commit === undefined || (repository.head !== null && await isAncestor(repository, commit, repository.head));
}

class ContentToVerify {
  /** Hashing every file is costly, and many verdicts have the same scope. */
  readonly #hashes = new Map<string, Promise<Pick<Covered, Side>>>();

  constructor(private readonly files: Files) {}

  hashesFor({ scope, charter_file }: Covered): Promise<Pick<Covered, Side>> {
    const key = canonicalJson([scope, charter_file]);
    const hashes = this.#hashes.get(key) ?? hashesOf(withoutCharter(this.files, charter_file), scope);
    this.#hashes.set(key, hashes);
    return hashes;
  }

  async matches(verdicts: readonly Verdict[], sides: readonly Side[]): Promise<Verdict[]> {
    const matching: Verdict[] = [];
    for (const verdict of verdicts) {
      const { covers } = verdict;
      // A few changed paths rule most verdicts out, at no cost that grows with the repository.
      const differs = coveredChanges(covers, "inside")
        .some(([path, to]) => path !== covers.charter_file?.path && !sameVersion(this.files.get(path), to));
      if (differs) continue;
      const now = await this.hashesFor(covers);
      if (sides.every((side) => now[side] === covers[side])) matching.push(verdict);
    }
    return matching;
  }

  /** Another charter's failure on this content, where it outweighs `pass`. */
  async failureBeside(pass: Verdict, verdicts: readonly Verdict[]): Promise<Verdict | undefined> {
    const others = verdicts.filter(({ acceptance }) => acceptance !== pass.acceptance);
    const onContent = await this.matches(others, ["inside", "outside"]);
    const { charter_file } = pass.covers;
    if (charter_file) {
      // Writing the easier charter into the repository does not make the work other content.
      const work = new ContentToVerify(withoutCharter(this.files, charter_file));
      onContent.push(...await work.matches(others, ["inside", "outside"]));
    }
    return outweighingFail(others, onContent);
  }
}

async function differingFiles({ repository }: Workspace, files: Files, covers: Covered): Promise<string[]> {
  const { baseline, changes } = covers;
  const hasBaseline = !baseline || await resolveCommit(repository, baseline);
  const judged = withChanges(hasBaseline ? await listTree(repository, baseline) : files, changes);
  const differing = [...differences(judged, files), ...coveredChanges(covers, "outside")];
  return [...new Set(differing.map(([path]) => path))].sort();
}
