// A frozen checkout: some content written out under the home, with a `.git` of its own, for a program to run in. The
// user's worktree and `.git` are not touched, and nothing that happens there meanwhile reaches the checkout.
//
// There is one for each purpose, which is locked while in use, and brought up to date rather than written anew.

import { basename } from "pathe";
import * as v from "valibot";
import { pathInside, realPath, remove } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { splitFields } from "../../git/names.ts";
import { isBlob, MODE } from "../../git/version.ts";
import { type PathVersion, WrittenTree } from "../../git/written_tree.ts";
import { PRIVATE_FOLDER, readRecord, writeAtomically } from "../../store/files.ts";
import { Oid, Strings } from "../../store/formats/content.ts";
import { StateFolder } from "../../store/state_folder.ts";
import type { LiveChange } from "../live_change.ts";
import type { Workspace } from "../workspace.ts";
import { writeGitFolder } from "./git_folder.ts";
import { CHECKOUTS_FOLDER, markUsed, pruneCheckouts } from "./prune.ts";

/** A commit, and the files that differ from it. The commit becomes the checkout's HEAD, and the files are staged. */
export interface CheckoutContent {
  commit: string | null;
  files: readonly PathVersion[];
}

export interface CheckoutOptions {
  /** Patterns, as in a .gitignore, of what an earlier use left there and may stay, such as `node_modules`. */
  keep?: readonly string[];
}

/** What the checkout's index was last made from. It only saves time. */
const IndexedSchema = v.object({ commit: v.nullable(Oid), paths: Strings });

/** The subject as a checkout holds it. */
export function contentOf({ head, content, paths }: LiveChange): CheckoutContent {
  const files = new Map([...paths.values()].map(({ path, base }) => [path, base]));
  for (const { path, to } of content) files.set(path, to);
  return { commit: head, files: [...files].map(([path, to]) => ({ path, to })) };
}

/** For a full path that an agent reports: the part below the root of whichever checkout of this worktree it is in. */
export function pathInSomeCheckout(worktreeRoot: string, path: string): string | undefined {
  const marker = `/tree/${basename(worktreeRoot)}/`;
  const at = path.startsWith("/") ? path.indexOf(marker) : -1;
  return at < 0 ? undefined : path.slice(at + marker.length);
}

export class Checkout implements Disposable {
  private constructor(
    readonly tree: WrittenTree,
    /** Holds the checkout and its index. Whatever else belongs to this purpose may be kept here too. */
    readonly folder: string,
    /** False when a file is left out: one that cannot be read, is too large to store, or that a partial clone lacks. */
    readonly isWhole: boolean,
    private readonly release: () => void,
  ) {}

  /** `purpose` names its folder. A checkout never flips between a base and a change, so those are two purposes. */
  static async open(
    workspace: Workspace,
    purpose: string,
    content: CheckoutContent,
    { keep = [] }: CheckoutOptions = {},
  ): Promise<Checkout> {
    const { folder, release } = await claimFolder(workspace, purpose);
    try {
      const tree = new WrittenTree(
        workspace.objects,
        `${folder}/tree/${basename(workspace.repository.root)}`,
        `${folder}/index`,
      );
      const write = () => writeOut(workspace, tree, { folder, content, keep });
      const { isWhole } = await write().catch((error) => {
        if (!(error instanceof Failure)) throw error;
        // A damaged index, or a file that an earlier program made unwritable, goes with the old tree.
        for (const name of ["tree", "index", "index.lock", "indexed.json"]) remove(`${folder}/${name}`);
        return write();
      });
      writeGitFolder(workspace, tree, content.commit);
      return new Checkout(tree, folder, isWhole, release);
    } catch (error) {
      release();
      throw error;
    }
  }

  get root(): string {
    return this.tree.root;
  }

  [Symbol.dispose](): void {
    this.release();
  }
}

async function claimFolder(
  { loops, repository }: Workspace,
  purpose: string,
): Promise<{ folder: string; release(): void }> {
  // Programs look for settings and dependencies in the folders above them, which must not be the user's worktree.
  const isInWorktree = pathInside(repository.root, realPath(loops.folder.path) ?? loops.folder.path) !== undefined;
  if (isInWorktree || loops.folder.readOnly) {
    const folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "rereview-checkout-" }));
    return { folder, release: () => remove(folder) };
  }
  const path = `${loops.folder.path}/${CHECKOUTS_FOLDER}/${purpose}`;
  Deno.mkdirSync(path, PRIVATE_FOLDER);
  const lock = await new StateFolder(path).lock("lock");
  markUsed(path);
  pruneCheckouts(loops.folder);
  return { folder: realPath(path) ?? path, release: () => lock[Symbol.dispose]() };
}

async function writeOut(
  workspace: Workspace,
  tree: WrittenTree,
  { folder, content, keep }: { folder: string; content: CheckoutContent; keep: readonly string[] },
): Promise<{ isWhole: boolean }> {
  const indexedPath = `${folder}/indexed.json`;
  const indexed = readIndexed(indexedPath);
  // Until the index is whole again, the note must not vouch for it.
  remove(indexedPath);
  Deno.mkdirSync(tree.root, PRIVATE_FOLDER);
  remove(`${tree.root}/.git`);

  const paths = new Set(content.files.map(({ path }) => path));
  const isSparse = (await workspace.settings).get("core.sparsecheckout") === "true";
  const needsOnlyFiles = !isSparse && indexed?.commit === content.commit &&
    indexed.paths.every((path) => paths.has(path));
  if (!needsOnlyFiles) await tree.indexCommit(content.commit);
  if (isSparse) await tree.skip((await outsideSparseCheckout(workspace)).filter((path) => !paths.has(path)));
  const isWritable = ({ to }: PathVersion) => !to || to.mode === MODE.gitlink || isBlob(to);
  await tree.indexVersions(content.files.map((file) => isWritable(file) ? file : { path: file.path, to: null }));

  const { isWhole } = await tree.writeFiles(keep);
  writeAtomically(indexedPath, JSON.stringify({ commit: content.commit, paths: [...paths] }));
  return { isWhole: isWhole && content.files.every(isWritable) };
}

function readIndexed(path: string): v.InferOutput<typeof IndexedSchema> | undefined {
  try {
    return readRecord(path, IndexedSchema, { what: "note", hint: "" });
  } catch {
    return undefined;
  }
}

async function outsideSparseCheckout({ repository }: Workspace): Promise<string[]> {
  const rows = splitFields(await repository.git.text(["ls-files", "-z", "-t"]));
  return rows.filter((row) => row.startsWith("S ")).map((row) => row.slice("S ".length));
}
