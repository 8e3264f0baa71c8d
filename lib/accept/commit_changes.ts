// Lists what some commits change, with one git process for all of them.

import { changeOfRawRow, RAW_DIFF_OPTIONS, RAW_DIFF_ROW } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";
import type { Change } from "../git/version.ts";

/** Each commit is compared with its parent. A merge and a root commit give nothing. */
export async function changesOfCommits({ git }: Repository, commits: readonly string[]): Promise<Change[]> {
  if (commits.length === 0) return [];
  const stdin = `${commits.join("\n")}\n`;
  const raw = await git.text(["diff-tree", "--stdin", "--no-commit-id", ...RAW_DIFF_OPTIONS], { stdin });
  return [...raw.matchAll(RAW_DIFF_ROW)].map(changeOfRawRow);
}
