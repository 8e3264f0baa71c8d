import { matchAny } from "../config/glob.ts";
import type { ReviewState } from "../record/formats/review_state.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import { changesSince } from "../snapshot/since.ts";
import type { Desk } from "./desk.ts";
import { rawDigest } from "./raw_file.ts";

/** Wherever they are, these can hide a file from review or tell an agent what to do. */
const ALWAYS_GUARDED = [
  "**/.gitignore",
  "**/.gitattributes",
  "**/{AGENTS,CLAUDE,GEMINI}.md",
  ".{claude,codex,gemini,agents}/**",
];

export function guardedGlobs({ config }: Desk): string[] {
  return [...config.config.review.consent_paths, ...ALWAYS_GUARDED];
}

/** Recorded before the producer starts, so that not even a kill lets its edit through unseen. */
export async function noteBeforeFix(desk: Desk): Promise<ReviewState["before_fix"]> {
  const { root } = desk.workspace.repository;
  const { base, content } = desk.observation.live;
  // These are compared on disk, because git may be ignoring them.
  const files = await Promise.all(
    desk.panel.ruleSources.map(async (path): Promise<[string, string]> => [path, await rawDigest(`${root}/${path}`)]),
  );
  return { files, globs: guardedGlobs(desk), base: base.commit, content };
}

/** The guarded paths that differ from before the last fix. */
export async function awaitingConsent(
  { state: { before_fix: before }, workspace: { repository } }: Desk,
  now: LiveChange,
): Promise<string[]> {
  if (!before) return [];
  const touched = (await changesSince(repository, before, now)).changes.map(({ path }) => path).filter(
    matchAny(before.globs),
  );
  for (const [path, digest] of before.files) {
    if (await rawDigest(`${repository.root}/${path}`) !== digest) touched.push(path);
  }
  return [...new Set(touched)].sort();
}
