import { matchAny } from "../../config/glob.ts";
import type { Repository } from "../../git/repository.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";
import { changesSince } from "../../snapshot/since.ts";
import type { ReviewContext } from "../context.ts";
import { rawDigest } from "./raw_file.ts";
import { type UnseenFix, unseenFixes } from "../state.ts";

/** Wherever they are, these can hide a file from review or tell an agent what to do. */
const ALWAYS_GUARDED = [
  "**/.gitignore",
  "**/.gitattributes",
  "**/{AGENTS,CLAUDE,GEMINI}.md",
  ".{claude,codex,gemini,agents}/**",
];

export function guardedGlobs({ config }: ReviewContext): string[] {
  return [...config.values.review.consent_paths, ...ALWAYS_GUARDED];
}

/** Recorded before the producer starts, so that not even a kill lets its edit through unseen. */
export async function noteBeforeFix(desk: ReviewContext): Promise<UnseenFix["before"]> {
  const { root } = desk.workspace.repository;
  const { base, content } = desk.observation.live;
  // These are compared on disk, because git may be ignoring them.
  const files = await Promise.all(
    desk.panel.ruleSources.map(async (path): Promise<[string, string]> => [path, await rawDigest(`${root}/${path}`)]),
  );
  return { files, globs: guardedGlobs(desk), base: base.commit, content, touched: null };
}

/** The paths that still await consent. With `approve` a person gives it, and none are left. */
export async function awaitingConsent(desk: ReviewContext, { approve }: { approve: boolean }): Promise<string[]> {
  const { loops, repository } = desk.workspace;
  const awaiting: string[] = [];
  for (const { before, onThisBranch, forget } of unseenFixes(loops)) {
    const differing = await guardedEdits(repository, before, desk.observation.live);
    const paths = differing.filter((path) => before.touched?.includes(path) ?? true);
    // On another branch the edit may only be stashed.
    if (paths.length > 0 ? approve : onThisBranch) forget();
    else awaiting.push(...paths);
  }
  if (awaiting.length === 0) desk.state.before_fix = null;
  return [...new Set(awaiting)];
}

/** The guarded paths that differ from before a fix. */
export async function guardedEdits(
  repository: Repository,
  before: UnseenFix["before"],
  now: LiveChange,
): Promise<string[]> {
  const touched = (await changesSince(repository, before, now)).changes.map(({ path }) => path).filter(
    matchAny(before.globs),
  );
  for (const [path, digest] of before.files) {
    if (await rawDigest(`${repository.root}/${path}`) !== digest) touched.push(path);
  }
  return [...new Set(touched)].sort();
}
