// Decides which unchanged files a backup must copy, and which git can give back byte for byte.

import { inspectPath } from "../../disk.ts";
import { readAttributes } from "../../git/attributes.ts";
import { listTree } from "../../git/history.ts";
import { isUtf8Name } from "../../git/names.ts";
import type { Version } from "../../git/version.ts";
import { MIB } from "../../limits.ts";
import type { BackupManifest } from "../../store/formats/review_state.ts";
import type { Workspace } from "../../snapshot/workspace.ts";

const COPY_BUDGET = 64 * MIB;

interface CommittedFile {
  path: string;
  version: Version;
  size: number;
  /** Its permissions on disk. */
  mode: number;
}

/** Finds the committed files that git could not give back as they are: filtered, converted, or with their own mode. */
export async function surveyCleanFiles(
  { repository, objects }: Workspace,
  head: string | null,
): Promise<Pick<BackupManifest, "usual_modes" | "uncopied"> & { toCopy: string[] }> {
  const files: CommittedFile[] = [];
  for (const [path, version] of await listTree(repository, head)) {
    const info = isUtf8Name(path) ? inspectPath(`${repository.root}/${path}`) : undefined;
    if (info?.isFile) files.push({ path, version, size: info.size, mode: (info.mode ?? 0o644) & 0o777 });
  }
  const [blobSizes, attributes] = await Promise.all([
    objects.sizes(files.map(({ version }) => version.oid)),
    readAttributes(repository, files.map(({ path }) => path), ["filter"]),
  ]);
  const usualModes: Record<string, number> = {};
  for (const [gitMode, alike] of Map.groupBy(files, ({ version }) => version.mode)) {
    usualModes[gitMode] = commonestMode(alike);
  }
  const unusual = files.filter(({ path, version, size, mode }) =>
    size !== blobSizes.get(version.oid) || mode !== usualModes[version.mode] ||
    attributes.get(path)?.[0] !== "unspecified"
  );
  const toCopy: string[] = [];
  const uncopied: string[] = [];
  let spent = 0;
  for (const { path, size } of unusual.sort((a, b) => a.size - b.size)) {
    spent += size;
    if (spent <= COPY_BUDGET) toCopy.push(path);
    else uncopied.push(path);
  }
  return { usual_modes: usualModes, toCopy, uncopied };
}

function commonestMode(files: readonly CommittedFile[]): number {
  let commonest = { mode: 0o644, count: 0 };
  for (const [mode, { length: count }] of Map.groupBy(files, ({ mode }) => mode)) {
    if (count > commonest.count) commonest = { mode, count };
  }
  return commonest.mode;
}
