import { inspectPath } from "../../disk.ts";
import { readAttributes } from "../../git/attributes.ts";
import { listTree } from "../../git/history.ts";
import { isUtf8Name } from "../../git/names.ts";
import { MIB } from "../../limits.ts";
import type { BackupManifest } from "../../store/formats/review_state.ts";
import type { Workspace } from "../../snapshot/workspace.ts";

const COPY_BUDGET = 64 * MIB;

/** Finds the committed files that git could not give back as they are: filtered, converted, or with their own mode. */
export async function surveyCleanFiles(
  { repository, objects }: Workspace,
  head: string | null,
): Promise<Pick<BackupManifest, "usual_modes" | "uncopied"> & { toCopy: string[] }> {
  const files = [...await listTree(repository, head)].flatMap(([path, version]) => {
    const info = isUtf8Name(path) ? inspectPath(`${repository.root}/${path}`) : undefined;
    return info?.isFile ? [{ path, version, size: info.size, mode: (info.mode ?? 0o644) & 0o777 }] : [];
  });
  const [blobSizes, attributes] = await Promise.all([
    objects.sizes(files.map(({ version }) => version.oid)),
    readAttributes(repository, files.map(({ path }) => path), ["filter"]),
  ]);
  const usual_modes = Object.fromEntries(
    [...Map.groupBy(files, ({ version }) => version.mode)].map(([gitMode, alike]) => {
      const [commonest] = [...Map.groupBy(alike, ({ mode }) => mode)].sort(([, a], [, b]) => b.length - a.length);
      return [gitMode, commonest![0]];
    }),
  );
  const unusual = files.filter(({ path, version, size, mode }) =>
    size !== blobSizes.get(version.oid) || mode !== usual_modes[version.mode] ||
    attributes.get(path)![0] !== "unspecified"
  );
  const [toCopy, uncopied]: [string[], string[]] = [[], []];
  let spent = 0;
  for (const { path, size } of unusual.sort((a, b) => a.size - b.size)) {
    ((spent += size) <= COPY_BUDGET ? toCopy : uncopied).push(path);
  }
  return { usual_modes, toCopy, uncopied };
}
