// Index files of rereview's own, through which git hashes and compares files while the user's index stays as it is.

import { exists } from "../disk.ts";
import type { Git, GitOptions } from "./git.ts";
import { IndexFile } from "./index_file.ts";
import { joinFields, splitFields } from "./names.ts";
import { WITHOUT_LFS } from "./scan.ts";
import type { Version } from "./version.ts";

/** Keeps a scratch index in one plain file, and keeps git from refusing a file that it could commit. */
const PLAIN_INDEX = [
  ...WITHOUT_LFS,
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "index.sparse=false",
  "core.ignoreStat=false",
  "core.safecrlf=false",
  "core.protectNTFS=false",
  "core.protectHFS=false",
  "core.fsync=none",
  "core.compression=1",
];

export type IndexEntry = readonly [path: string, version: Version];

/** An index file of our own that holds just the paths in question. */
export class ScratchIndex {
  readonly options: GitOptions;

  constructor(readonly path: string, readonly git: Git, env: Record<string, string> = {}) {
    this.options = { env: { ...env, GIT_INDEX_FILE: path, GIT_INDEX_VERSION: "2" }, config: PLAIN_INDEX };
  }

  async put(entries: readonly IndexEntry[]): Promise<void> {
    if (entries.length === 0) return;
    const stdin = joinFields(entries.map(([path, { mode, oid }]) => `${mode} ${oid}\t${path}`));
    await this.git.run(["update-index", "-z", "--index-info"], { ...this.options, stdin });
  }

  /** Hashes files as `git add` would, and returns what git printed on stderr. */
  async add(paths: readonly string[], how: { store: boolean; streamAbove: number }): Promise<string> {
    if (paths.length === 0) return "";
    const args = ["update-index", "--add", "--remove", "--replace"];
    if (!how.store) args.push("--info-only");
    const { stderr } = await this.git.run([...args, "-z", "--stdin"], {
      ...this.options,
      config: [...PLAIN_INDEX, `core.bigFileThreshold=${how.streamAbove}`],
      stdin: joinFields(paths),
    });
    return stderr;
  }

  /** The paths whose content on disk differs from their entry. */
  async modified(): Promise<string[]> {
    return splitFields(await this.git.text(["ls-files", "-z", "--modified"], this.options));
  }

  /** Writes every entry below `folder`, through the user's filters and line ends. */
  async checkOutInto(folder: string): Promise<void> {
    const config = PLAIN_INDEX.filter((setting) => !WITHOUT_LFS.includes(setting));
    await this.git.run(["checkout-index", "--all", "--force", `--prefix=${folder}/`], { ...this.options, config });
  }

  async writeTree(): Promise<string> {
    return (await this.git.text(["write-tree", "--missing-ok"], this.options)).trim();
  }

  entries(objectFormat: string): Map<string, Version> {
    return exists(this.path) ? new IndexFile(this.path, objectFormat).entries() : new Map();
  }
}

export async function readIndex(git: Git): Promise<Map<string, Version>> {
  const rows = await git.text(["ls-files", "-z", "--stage"]);
  const index = new Map<string, Version>();
  for (const [, mode = "", oid = "", path = ""] of rows.matchAll(/(\d+) (\w+) \d\t([^\0]*)\0/g)) {
    index.set(path, { mode, oid });
  }
  return index;
}
