// What a run of rounds tells whoever is watching it, before there is a result.

import { hunksBetween } from "../git/hunks.ts";
import { changesSince } from "../snapshot/since.ts";
import type { ReviewContext } from "./context.ts";
import type { Repairable } from "./fix/producer_packet.ts";
import type { ReviewerHooks } from "./packets/ask_reviewers.ts";

export interface RoundWatcher {
  /** The open findings that a reviewer's reply has just added. */
  raised(findings: readonly Repairable[]): void;
  repairing(findings: readonly Repairable[]): void;
  /** Called only for a repair that gets a round of its own. Any other is described by the result. */
  repaired(summary: string, edits: readonly FileEdit[]): void;
}

export interface FileEdit {
  path: string;
  /** Undefined for a file that is binary, or too large to compare. */
  lines?: { added: number; removed: number };
}

/** Hooks that do what `hooks` do, and tell the watcher what each reply has raised. */
export async function reportingFindings(
  { ledger }: ReviewContext,
  hooks: ReviewerHooks,
  watcher: RoundWatcher | undefined,
): Promise<ReviewerHooks> {
  const openFindings = async () => (await ledger.status()).findings.filter(({ open }) => open);
  const known = new Set((await openFindings()).map(({ id }) => id));
  return {
    async afterReply(risks) {
      await hooks.afterReply(risks);
      const raised = (await openFindings()).filter(({ id }) => !known.has(id));
      for (const { id } of raised) known.add(id);
      watcher?.raised(raised);
    },
  };
}

/** How each of `files` differs from one round to the next. */
export async function editsBetween(
  { live: before }: ReviewContext,
  { live: after, workspace }: ReviewContext,
  files: readonly string[],
): Promise<FileEdit[]> {
  const since = await changesSince(workspace.repository, { base: before.base.commit, content: before.content }, after);
  const changes = since.changes.filter(({ path }) => files.includes(path));
  const hunks = await hunksBetween(workspace.objects, changes.map(({ from, to }) => [from, to]));
  const hunksByPath = new Map(changes.map(({ path }, position) => [path, hunks[position]]));
  return files.map((path) => {
    const ofFile = hunksByPath.get(path);
    if (!ofFile) return { path };
    const total = (side: "added" | "removed") => ofFile.reduce((sum, hunk) => sum + hunk[side], 0);
    return { path, lines: { added: total("added"), removed: total("removed") } };
  });
}
