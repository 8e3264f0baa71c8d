import { exists, inspectPath, pathInside, realPath, remove } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { listTree } from "../../git/history.ts";
import { type IndexEntry, ScratchIndex } from "../../git/scratch_index.ts";
import { isBlob, MODE } from "../../git/version.ts";
import { PRIVATE_FOLDER, replaceWith } from "../../store/files.ts";
import type { Workspace } from "../../snapshot/workspace.ts";
import { someOf } from "../../wording.ts";
import { Backup } from "./backup.ts";
import { ABSENT, OPAQUE, rawDigest } from "./raw_file.ts";

export interface Undone {
  restored: string[];
  removed: string[];
  /** Holds a copy of everything that was overwritten or removed. */
  replaced_copies: string;
  warnings: string[];
}

/** Puts back the files that the last `review --fix` changed, and no others. The index is never touched. */
export async function undoFix(workspace: Workspace, { force }: { force: boolean }): Promise<Undone> {
  const { repository } = workspace;
  const { root } = repository;
  const backup = await Backup.latest(workspace);
  if (!backup) throw new Failure("usage", "There is no fix to undo on this branch", "rereview status");
  const { manifest } = backup;
  const changed = manifest.changed ?? await backup.differences();
  const before = new Map(
    manifest.files.map(({ path, digest }, position) => [path, { digest, copy: `${backup.folder}/${position}` }]),
  );
  const edited: string[] = [];
  for (const [path, digest] of changed) {
    if (!manifest.changed && backup.isLaterWork(path)) edited.push(path);
    else if (![digest, before.get(path)?.digest].includes(await rawDigest(`${root}/${path}`))) edited.push(path);
  }
  if (edited.length > 0 && !force) {
    throw new Failure(
      "stale",
      `Edited since the fix, so an undo would take that too: ${someOf(edited)}`,
      "To undo all the same, keeping copies, run: rereview review --undo --force",
    );
  }

  const tree = await listTree(repository, manifest.head);
  const submodules = [...tree].flatMap(([path, { mode }]) => mode === MODE.gitlink ? [`${path}/`] : []);
  const undone: Undone = { restored: [], removed: [], replaced_copies: `${backup.folder}/replaced`, warnings: [] };
  await workspace.objects.withScratch(async (scratch) => {
    Deno.mkdirSync(scratch);
    const index = new ScratchIndex(`${scratch}/index`, repository.git);
    const fromGit = changed.flatMap(([path]): IndexEntry[] =>
      !before.has(path) && isBlob(tree.get(path)) ? [[path, tree.get(path)!]] : []
    );
    await index.put(fromGit);
    if (fromGit.length) await index.checkOutInto(`${scratch}/files`);
    for (const [path, { mode, oid }] of fromGit) {
      const usualMode = manifest.usual_modes[mode];
      if (manifest.uncopied.includes(path)) {
        undone.warnings.push(`${path} was too large to copy, so it is put back as git checks it out`);
      } else if (usualMode !== undefined) {
        Deno.writeFileSync(`${scratch}/files/${path}`, (await repository.git.run(["cat-file", "blob", oid])).stdout);
        Deno.chmodSync(`${scratch}/files/${path}`, usualMode);
      }
      before.set(path, { digest: await rawDigest(`${scratch}/files/${path}`), copy: `${scratch}/files/${path}` });
    }

    const wasAbsent = (path: string) => (before.get(path)?.digest ?? ABSENT) === ABSENT;
    // Removals go first: a new file may stand where a folder has to return.
    for (const [path] of changed.toSorted(([a], [b]) => +wasAbsent(b) - +wasAbsent(a))) {
      const info = inspectPath(`${root}/${path}`);
      const isUnknown = !before.has(path) &&
        (submodules.some((folder) => `${path}/`.startsWith(folder)) || wasThereBefore(info, manifest.started_at));
      if (
        isUnknown || before.get(path)?.digest === OPAQUE || leavesWorktree(root, path) ||
        (info?.isDirectory && !isEmptyTree(`${root}/${path}`))
      ) {
        undone.warnings.push(`${path} is left as it is: there is no copy of it to put back`);
        continue;
      }
      if (info?.isFile) keepCopy(`${root}/${path}`, `${undone.replaced_copies}/${path}`);
      if (wasAbsent(path) || info?.isDirectory) remove(`${root}/${path}`);
      if (!wasAbsent(path)) putBack(`${root}/${path}`, before.get(path)!);
      else removeNewFolders(root, path, manifest.started_at);
      undone[wasAbsent(path) ? "removed" : "restored"].push(path);
    }
  });
  backup.markUndone();
  return undone;
}

/** An ignored file looks new once a fix has edited `.gitignore`. */
function wasThereBefore(info: Deno.FileInfo | undefined, startedAt: string): boolean {
  const createdAt = info?.birthtime ?? info?.ctime;
  // File times run a clock tick behind.
  return !!createdAt && createdAt.getTime() < Date.parse(startedAt) - 20;
}

function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

/** True when a folder on the way has become a link to somewhere else. */
function leavesWorktree(root: string, path: string): boolean {
  let folder = parentOf(`${root}/${path}`);
  while (!exists(folder)) folder = parentOf(folder);
  return realPath(folder) !== folder || pathInside(root, folder) === undefined;
}

function removeNewFolders(root: string, path: string, startedAt: string): void {
  for (let folder = parentOf(`${root}/${path}`); folder !== root; folder = parentOf(folder)) {
    if (!exists(folder) || !isEmptyTree(folder) || wasThereBefore(inspectPath(folder), startedAt)) return;
    Deno.removeSync(folder, { recursive: true });
  }
}

function isEmptyTree(folder: string): boolean {
  return [...Deno.readDirSync(folder)].every(({ name, isDirectory }) =>
    isDirectory && isEmptyTree(`${folder}/${name}`)
  );
}

function keepCopy(path: string, copy: string): void {
  if (exists(copy)) return;
  Deno.mkdirSync(parentOf(copy), PRIVATE_FOLDER);
  replaceWith(copy, (draft) => Deno.copyFileSync(path, draft));
}

function putBack(path: string, { digest, copy }: { digest: string; copy: string }): void {
  Deno.mkdirSync(parentOf(path), { recursive: true });
  replaceWith(path, (draft) => {
    if (digest.startsWith("link ")) return Deno.symlinkSync(digest.slice("link ".length), draft);
    Deno.copyFileSync(copy, draft);
    if (Deno.build.os !== "windows") Deno.chmodSync(draft, parseInt(digest.split(" ")[1]!, 8));
  });
}
