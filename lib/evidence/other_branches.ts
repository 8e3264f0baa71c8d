// Tells a rewritten change from another branch's change in the same place. Their content looks alike, so only git's
// history can: the other branch still has the version that the finding was raised on, and this one never had it.

import { isAncestor, listRefs } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";
import type { Place } from "../store/formats/finding.ts";
import { versionKey } from "./locate.ts";

export interface Lineage {
  repository: Repository;
  base: string | null;
  /** The last commit of the subject, and the branch that it is on, if any. */
  head: string;
  branch: string | null;
}

/** The `versionKey` of each place that belongs to another branch. */
export async function placesOnOtherBranches(lineage: Lineage, places: readonly Place[]): Promise<string[]> {
  const { repository, branch } = lineage;
  const refs = await listRefs(repository, ["refs/heads", "refs/remotes"]);
  // What was pushed before an amend is this branch's own past.
  const others = refs.filter(({ name }) => branch === null || !name.endsWith(`/${branch}`));
  const tips = [...new Set(others.map(({ oid }) => oid))];
  const found: string[] = [];
  for (const [key, { location: { file }, version }] of new Map(places.map((place) => [versionKey(place), place]))) {
    if (file === null || file.includes("\n") || !version) continue;
    const stdin = tips.map((tip) => `${tip}:${file}\n`).join("");
    const oids = (await repository.git.text(["cat-file", "--batch-check=%(objectname)"], { stdin })).split("\n");
    const holder = tips[oids.indexOf(version.oid)];
    if (holder && !await hasHad(lineage, { holder, oid: version.oid })) found.push(key);
  }
  return found;
}

async function hasHad(
  { repository, base, head }: Lineage,
  { holder, oid }: { holder: string; oid: string },
): Promise<boolean> {
  if (await isAncestor(repository, holder, head)) return true;
  const range = base ? `${base}..${head}` : head;
  return await repository.git.text(["log", "-1", "--format=%H", `--find-object=${oid}`, range, "--"]) !== "";
}
