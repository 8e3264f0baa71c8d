// Plans the patch that `rereview diff` prints: which changes it holds, and which it must leave out.

import { Failure } from "../failure.ts";
import { readAttributes } from "../git/attributes.ts";
import { type LeftOut, type PatchPlan, planPatch } from "../git/patch.ts";
import { type Change, MODE, sameVersion } from "../git/version.ts";
import type { Scope } from "../store/formats/content.ts";
import { chooseFrom, someOf } from "../wording.ts";
import { changesIn, coveredScopes, splitPaths } from "./live_change.ts";
import type { Observation } from "./observe.ts";
import { changesSince, hasBecomeIgnored } from "./since.ts";
import { Slicer, UNCATEGORIZED } from "./slices.ts";
import type { Workspace } from "./workspace.ts";

export interface DiffRequest {
  scope?: Scope | "all";
  slices: readonly string[];
  sinceLastPass: boolean;
}

export interface LiveDiff extends PatchPlan {
  /** The pass that the patch starts from. Null when it starts from the base. */
  sincePass: number | null;
  warnings: string[];
}

export async function planDiff(
  workspace: Workspace,
  observation: Observation,
  request: DiffRequest,
): Promise<LiveDiff> {
  const { live, config } = observation;
  const { scope = "all", slices } = request;
  if (scope !== "all" && !coveredScopes(live.mode).includes(scope)) {
    throw new Failure("usage", `The mode ${live.mode.id} does not cover the ${scope} scope`, "Add --mode default");
  }
  const slicer = new Slicer(config.values.slices);
  const known = [...slicer.slices.map(({ id }) => id), UNCATEGORIZED];
  for (const id of slices) {
    if (!known.includes(id)) throw new Failure("usage", `Unknown slice "${id}"`, chooseFrom(id, known));
  }

  const warnings: string[] = [];
  const since = request.sinceLastPass ? await sinceLastPass(workspace, observation) : undefined;
  if (request.sinceLastPass && !since) warnings.push("No snapshot has been taken yet, so this is the whole change");
  const changes = (since?.changes ?? changesIn(live, scope))
    .filter(({ path, from, to }) =>
      !sameVersion(from, to) && (slices.length === 0 || slices.includes(slicer.sliceOf(path)))
    );

  const unsafe = request.sinceLastPass ? await unsafeToUndo(workspace, changes) : [];
  const unsafePaths = new Set(unsafe.map(({ path }) => path));
  const plan = await planPatch(workspace.objects, changes.filter(({ path }) => !unsafePaths.has(path)));
  plan.leftOut.push(...unsafe);
  warnings.push(...plan.leftOut.map(({ path, reason }) => `${path} changed, but is left out: ${reason}`));
  if (plan.shownInFull.length) {
    warnings.push(`Shown in full, because the earlier version is not stored: ${someOf(plan.shownInFull)}`);
  }
  if (scope === "all" && splitPaths(live.content).length > 0) {
    warnings.push("To see the staged versions, run: rereview diff --scope staged");
  }
  return { ...plan, sincePass: since?.pass ?? null, warnings };
}

/** The changes for which `git apply -R` would fail, or destroy the file. */
async function unsafeToUndo({ repository, settings }: Workspace, changes: readonly Change[]): Promise<LeftOut[]> {
  const usesLfs = [...(await settings).keys()].some((key) => key.startsWith("filter.lfs."));
  const filters = await readAttributes(repository, usesLfs ? changes.map(({ path }) => path) : [], ["filter"]);
  const unsafe: LeftOut[] = [];
  for (const change of changes) {
    const { path, from, to } = change;
    if (from?.mode === MODE.gitlink || to?.mode === MODE.gitlink) {
      unsafe.push({ path, reason: "it is a repository of its own" });
    } else if (filters.get(path)?.[0] === "lfs") {
      unsafe.push({ path, reason: "it is in Git LFS, and its earlier content is not stored" });
    } else if (hasBecomeIgnored(repository, change)) {
      unsafe.push({ path, reason: "git now ignores it" });
    }
  }
  return unsafe;
}

/** Right after a snapshot, what matters is how that pass differs from the one before: an empty patch would hide it. */
async function sinceLastPass(
  workspace: Workspace,
  { live, loop, last }: Observation,
): Promise<{ pass: number; changes: Change[] } | undefined> {
  if (!last) return undefined;
  const edits = await changesSince(workspace.repository, last, live);
  const before = edits.changes.length === 0 ? workspace.loops.readRun(loop?.previous_run) : undefined;
  if (!before) return { pass: last.pass, changes: edits.changes };
  return { pass: before.pass, changes: (await changesSince(workspace.repository, before, live)).changes };
}
