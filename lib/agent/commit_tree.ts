// The files of one commit, with paths resolved through its links as they would be in a checkout.

import { isAbsolute } from "pathe";
import { splitFields } from "../git/names.ts";
import type { ObjectStore } from "../git/object_store.ts";
import { MODE, type Version } from "../git/version.ts";

/** Ends a loop of links, where the system would. */
const MAX_LINKS = 40;

export class CommitTree {
  readonly paths: readonly string[];

  /** `entries` has "MODE TYPE OID" for each path. */
  private constructor(private readonly objects: ObjectStore, private readonly entries: ReadonlyMap<string, string>) {
    this.paths = [...entries.keys()];
  }

  static async read(objects: ObjectStore, commit: string | null): Promise<CommitTree> {
    const entries = new Map<string, string>();
    const rows = commit ? splitFields(await objects.reader.text(["ls-tree", "-r", "-z", commit])) : [];
    for (const row of rows) {
      const tab = row.indexOf("\t");
      entries.set(row.slice(tab + 1), row.slice(0, tab));
    }
    return new CommitTree(objects, entries);
  }

  /** Undefined for a folder, a submodule, or nothing. */
  versionAt(path: string): Version | undefined {
    const [mode = "", type, oid = ""] = this.entries.get(path)?.split(" ") ?? [];
    return type === "blob" ? { mode, oid } : undefined;
  }

  async texts(oids: readonly string[]): Promise<Map<string, string>> {
    const blobs = await this.objects.readBlobs(oids);
    return new Map([...blobs].map(([oid, bytes]) => [oid, new TextDecoder().decode(bytes)]));
  }

  /**
   * `real` is where `path` leads, whether or not anything is there. It is undefined for the root, and for what lies
   * outside. `passed` has every folder and link on the way, and the end.
   */
  async resolve(path: string): Promise<{ real: string | undefined; passed: string[] }> {
    const passed: string[] = [];
    const leadsOutside = { real: undefined, passed };
    const walked: string[] = [];
    const ahead = path.split("/");
    let links = 0;
    for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
      if (name === "" || name === ".") continue;
      if (name === "..") {
        if (walked.pop() === undefined) return leadsOutside;
        continue;
      }
      const here = [...walked, name].join("/");
      passed.push(here);
      const version = this.versionAt(here);
      if (version?.mode !== MODE.symlink) {
        walked.push(name);
        continue;
      }
      links += 1;
      const target = (await this.texts([version.oid])).get(version.oid);
      if (target === undefined || isAbsolute(target) || links > MAX_LINKS) return leadsOutside;
      ahead.unshift(...target.split("/"));
    }
    return { real: walked.join("/") || undefined, passed };
  }
}
