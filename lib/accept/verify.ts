import { parseAs } from "../agent/driver.ts";
import { canonicalJson } from "../digest.ts";
import { Failure } from "../failure.ts";
import { listTree, resolveCommit } from "../git/history.ts";
import { addNoteLine, NOTES_REF, readNoteLines } from "../git/notes.ts";
import { sameVersion } from "../git/version.ts";
import { type Verdict, VerdictSchema } from "../store/formats/acceptance.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { count, someOf } from "../wording.ts";
import { contentId, differences, type Files, hashesOf, withChanges, withoutCharter } from "./verdict/content.ts";
import { AcceptanceStore } from "./verdict/acceptance_store.ts";
import { inScope } from "./charter/scope.ts";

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

/** Shares the latest verdict, whatever it is, so that a FAIL can also take a published PASS back. */
export async function publish(acceptance: AcceptanceStore): Promise<Verdict> {
  const [verdict] = acceptance.verdicts();
  if (!verdict) throw new Failure("broken", "There is no verdict to publish", "rereview accept review");
  await addNoteLine(acceptance.workspace.repository, {
    key: `rereview content ${contentId(verdict.covers)}`,
    line: canonicalJson(verdict),
  });
  acceptance.note("published", `Verdict ${verdict.number}, ${verdict.verdict}`);
  acceptance.save();
  return verdict;
}

/** Newest first. What is known here of an acceptance outranks its notes, and its latest revision the earlier ones. */
async function knownVerdicts(workspace: Workspace, warnings: string[]): Promise<Verdict[]> {
  const dockets = AcceptanceStore.all(workspace);
  const notes = (await readNoteLines(workspace.objects)).map((line) => parseAs(VerdictSchema, line));
  const unreadable = notes.filter((note) => !note).length;
  if (unreadable > 0) {
    warnings.push(`${count(unreadable, "note is", "notes are")} damaged or from a later release, and passed over`);
  }
  const published = Map.groupBy(notes.flatMap((note) => note ?? []), ({ acceptance }) => acceptance);
  for (const { state } of dockets) published.delete(state.id);
  const standing = [...published.values()].flatMap((group) =>
    group.filter(({ charter }) => group.every((other) => other.charter.revision <= charter.revision))
  );
  return [...dockets.flatMap((acceptance) => acceptance.verdicts()), ...standing].sort((a, b) =>
    Date.parse(b.at) - Date.parse(a.at) || b.number - a.number
  );
}

/** Does a PASS cover exactly `files`? */
export async function verify(
  workspace: Workspace,
  files: Files,
  { scopeOnly }: { scopeOnly: boolean },
): Promise<Verification> {
  const warnings: string[] = [];
  const verdicts = await knownVerdicts(workspace, warnings);
  const current = await AcceptanceStore.current(workspace);
  const hashes = new Map<string, ReturnType<typeof hashesOf>>();
  const hashesFor = ({ covers: { scope, charter_file } }: Verdict) => {
    const key = canonicalJson([scope, charter_file]);
    return hashes.get(key) ?? hashes.set(key, hashesOf(withoutCharter(files, charter_file), scope)).get(key)!;
  };
  // An old charter with a narrow scope fits almost any content, so only the work in hand may match in part.
  const inHand = verdicts.filter(({ acceptance }) => acceptance === (current?.state.id ?? verdicts[0]?.acceptance));
  const first = async (among: readonly Verdict[], sides: readonly ("inside" | "outside")[]) => {
    for (const verdict of among) {
      // A few changed paths rule most verdicts out, at no cost that grows with the repository.
      const { changes, scope, charter_file } = verdict.covers;
      if (
        changes.some(([path, to]) =>
          inScope(scope, path) && path !== charter_file?.path && !sameVersion(files.get(path), to)
        )
      ) continue;
      const now = await hashesFor(verdict);
      if (sides.every((side) => now[side] === verdict.covers[side])) return verdict;
    }
  };
  const found = await first(verdicts, ["inside", "outside"]) ?? await first(inHand, ["inside"]);
  const nearest = found ?? inHand.find(({ verdict }) => verdict === "PASS") ?? inHand[0];
  const about = { charter: nearest?.charter ?? null, independence: nearest?.independence ?? null, files: [], warnings };
  if (!nearest) {
    const next = current
      ? "rereview accept review"
      : `If the verdict was published, run "git fetch origin ${NOTES_REF}:${NOTES_REF}". Otherwise run: rereview accept init`;
    return { ...about, state: "NONE", verdict: null, reason: "There is no verdict", next };
  }
  const { verdict, reason, next, charter, covers } = nearest;
  const named = `"${charter.title}" (revision ${charter.revision})`;
  if (verdict === "BLOCKED" || (found && verdict === "FAIL")) {
    return { ...about, state: verdict, verdict, reason: `Against ${named}: ${reason}`, next };
  }

  const now = await hashesFor(nearest);
  if (found && (scopeOnly || (now.outside === covers.outside && now.outside === covers.outside_at_baseline))) {
    return {
      ...about,
      state: "PASS",
      verdict,
      reason: `A PASS against ${named} covers ${scopeOnly ? "the content in its scope" : "exactly this content"}`,
      next: "Change nothing before it is merged",
    };
  }
  const differing = await differingFiles(workspace, withoutCharter(files, covers.charter_file), nearest);
  const listed = differing.filter((path) => !scopeOnly || inScope(covers.scope, path));
  const list = someOf(listed, 20) || "files that this clone cannot name without the baseline commit";
  return {
    ...about,
    files: listed,
    state: "STALE",
    verdict: null,
    ...found
      ? {
        reason: `The PASS against ${named} does not cover what differs outside its scope: ${list}`,
        next:
          'Take those changes out; or, with "rereview accept amend", widen the scope or move the baseline past them (--base); or run: rereview verify --scope-only',
      }
      : {
        reason: `The content differs from that of the ${verdict} against ${named}: ${list}`,
        next: "rereview accept review",
      },
  };
}

async function differingFiles(
  { repository }: Workspace,
  files: Files,
  { covers: { baseline, changes, scope } }: Verdict,
): Promise<string[]> {
  const outside = changes.map(([path]) => path).filter((path) => !inScope(scope, path));
  const hasBaseline = !baseline || await resolveCommit(repository, baseline);
  const judged = withChanges(hasBaseline ? await listTree(repository, baseline) : files, changes);
  return [...new Set([...differences(judged, files).map(([path]) => path), ...outside])].sort();
}
