// `rereview verify`: does a PASS cover exactly this content? It writes nothing.

import { canonicalJson } from "../digest.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { listTree, resolveCommit } from "../git/history.ts";
import { NOTES_REF } from "../git/notes.ts";
import { sameVersion } from "../git/version.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import type { Covered, Verdict } from "../store/formats/acceptance.ts";
import { someOf } from "../wording.ts";
import { inScope } from "./charter/scope.ts";
import { currentAcceptance } from "./current_acceptance.ts";
import { publishedVerdicts } from "./publish.ts";
import { AcceptanceStore } from "./verdict/acceptance_store.ts";
import { coveredChanges, differences, type Files, hashesOf, withChanges, withoutCharter } from "./verdict/content.ts";
import { asItStandsNow, asNoteStandsHere } from "./verdict/withdrawal.ts";

export interface Verification {
  state: Verdict["verdict"] | "STALE" | "NONE";
  /** Null unless a verdict covers this very content. */
  verdict: Verdict["verdict"] | null;
  reason: string;
  next: string;
  charter: Verdict["charter"] | null;
  independence: Verdict["independence"];
  /** What differs. */
  files: string[];
  warnings: string[];
}

type Side = "inside" | "outside";

export async function verify(
  evidence: EvidenceStore,
  files: Files,
  { scopeOnly }: { scopeOnly: boolean },
): Promise<Verification> {
  const { workspace } = evidence;
  const local = new Map(AcceptanceStore.all(evidence).map((acceptance) => [acceptance.state.id, acceptance]));
  const published = await publishedVerdicts(workspace);
  // What is known here of an acceptance outranks its notes.
  const verdicts = [
    ...[...local.values()].flatMap((acceptance) => acceptance.verdicts()),
    ...published.verdicts.filter(({ acceptance }) => !local.has(acceptance)),
  ].sort((a, b) => Date.parse(b.at) - Date.parse(a.at) || b.number - a.number);
  const current = await currentAcceptance(evidence);

  const content = new ContentToVerify(files);
  // An old charter with a narrow scope fits almost any content, so only the work in hand may match in part.
  const inHand = verdicts.filter(({ acceptance }) => acceptance === (current?.state.id ?? verdicts[0]?.acceptance));
  const match = await content.firstMatch(verdicts, ["inside", "outside"]) ??
    await content.firstMatch(inHand, ["inside"]);
  const ownAcceptance = match && local.get(match.acceptance);
  const found = match &&
    await (ownAcceptance ? asItStandsNow(ownAcceptance, match) : asNoteStandsHere(evidence, match));
  const nearest = found ?? inHand.find(({ verdict }) => verdict === "PASS") ?? inHand[0];
  const about = {
    charter: nearest?.charter ?? null,
    independence: nearest?.independence ?? null,
    files: [],
    warnings: [...evidence.warnings, ...published.warnings],
  };
  if (!nearest) {
    const fetch =
      `If the verdict was published, run "git fetch origin ${NOTES_REF}:${NOTES_REF}". Otherwise run: rereview accept init`;
    return {
      ...about,
      state: "NONE",
      verdict: null,
      reason: "There is no verdict",
      next: current ? "rereview accept review" : fetch,
    };
  }

  const { verdict, charter, covers } = nearest;
  const named = `"${charter.title}" (revision ${charter.revision})`;
  if (verdict === "BLOCKED" || (found && verdict === "FAIL")) {
    return { ...about, state: verdict, verdict, reason: `Against ${named}: ${nearest.reason}`, next: nearest.next };
  }
  const { outside } = await content.hashesFor(covers);
  if (found && (scopeOnly || (outside === covers.outside && outside === covers.outside_at_baseline))) {
    const reason = `A PASS against ${named} covers ${scopeOnly ? "the content in its scope" : "exactly this content"}`;
    return { ...about, state: "PASS", verdict, reason, next: "Change nothing before it is merged" };
  }

  const differing = await differingFiles(workspace, withoutCharter(files, covers.charter_file), covers);
  const listed = differing.filter((path) => !scopeOnly || inScope(covers.scope, path));
  const list = someOf(listed, 20) || "files that this clone cannot name without the baseline commit";
  const stale = { ...about, files: listed, state: "STALE" as const, verdict: null };
  if (!found) {
    const reason = `The content differs from that of the ${verdict} against ${named}: ${list}`;
    return { ...stale, reason, next: "rereview accept review" };
  }
  return {
    ...stale,
    reason: `The PASS against ${named} does not cover what differs outside its scope: ${list}`,
    next:
      'Take those changes out; or, with "rereview accept amend", widen the scope or move the baseline past them (--base); or run: rereview verify --scope-only',
  };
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

  async firstMatch(verdicts: readonly Verdict[], sides: readonly Side[]): Promise<Verdict | undefined> {
    for (const verdict of verdicts) {
      const { covers } = verdict;
      // A few changed paths rule most verdicts out, at no cost that grows with the repository.
      const differs = coveredChanges(covers, "inside")
        .some(([path, to]) => path !== covers.charter_file?.path && !sameVersion(this.files.get(path), to));
      if (differs) continue;
      const now = await this.hashesFor(covers);
      if (sides.every((side) => now[side] === covers[side])) return verdict;
    }
  }
}

async function differingFiles({ repository }: Workspace, files: Files, covers: Covered): Promise<string[]> {
  const { baseline, changes } = covers;
  const hasBaseline = !baseline || await resolveCommit(repository, baseline);
  const judged = withChanges(hasBaseline ? await listTree(repository, baseline) : files, changes);
  const differing = [...differences(judged, files), ...coveredChanges(covers, "outside")];
  return [...new Set(differing.map(([path]) => path))].sort();
}
