// Reads a `--target`, a file or folder that is reviewed whole, from the disk into a subject.

import { digestValue } from "../digest.ts";
import { inspectPath, pathInside, realPath } from "../disk.ts";
import { Failure, reasonOf } from "../failure.ts";
import { refuseTooMany } from "../git/dirty_paths.ts";
import { listFiles } from "../git/scan.ts";
import { MODE } from "../git/version.ts";
import { LIMITS, MIB } from "../limits.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import type { Workspace } from "../snapshot/workspace.ts";

/** The root-relative name of `--target`; `.` for the whole repository. */
export function targetName(root: string, absolute: string): string {
  const real = realPath(absolute);
  if (!real) throw new Failure("usage", `The target ${absolute} does not exist`, "Give --target a file or a folder");
  const name = pathInside(root, real);
  if (name === undefined || /^\.git(\/|$)/i.test(name)) {
    throw new Failure(
      "usage",
      `The target ${absolute} is outside the worktree`,
      "Copy it into the repository, or use --repo",
    );
  }
  return name || ".";
}

/** Presents an artifact as a change that adds all of it, so that the rest of the engine needs no second form. */
export async function readTarget(workspace: Workspace, name: string, like: LiveChange): Promise<LiveChange> {
  const { repository, objects } = workspace;
  const infoOf = (path: string) => inspectPath(`${repository.root}/${path}`);
  const listed = infoOf(name)?.isDirectory
    ? (await listFiles(repository)).filter((path) => name === "." || path.startsWith(`${name}/`))
    : [name];
  refuseTooMany(listed.length);
  const paths = listed.filter((path) => infoOf(path)?.isFile).sort();
  const skipped = listed.filter((path) => infoOf(path)?.isFile === false);
  if (paths.reduce((total, path) => total + (infoOf(path)?.size ?? 0), 0) > LIMITS.storedFileBytes) {
    throw new Failure(
      "usage",
      `The target ${name} is over the limit of ${LIMITS.storedFileBytes / MIB} MiB`,
      "Review it a part at a time",
    );
  }
  const oids = await objects.writeBlobs(paths.map((path) => {
    try {
      return Deno.readFileSync(`${repository.root}/${path}`);
    } catch (error) {
      throw new Failure("broken", `Cannot read ${path}: ${reasonOf(error)}`, "Fix its permissions");
    }
  }));
  const content = paths.map((path, index) => ({ from: null, path, to: { mode: MODE.file, oid: oids[index] ?? "" } }));
  return {
    ...like,
    id: await digestValue(["target", content]),
    base: { ...like.base, commit: null, source: "target", ref: name },
    commitCount: 0,
    content,
    paths: new Map(content.map(({ path, to }) => [path, { path, base: null, head: null, index: null, disk: to }])),
    warnings: skipped.map((path) => `${path} is not a regular file, so it is not reviewed`),
  };
}
