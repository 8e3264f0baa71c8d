// Exchanges shared records with a remote. Each clone has a ref of its own there, so no two people write the same one.
// Its commit has one file and no parent: what a clone stops sharing is in no history.

import { Failure } from "../failure.ts";
import { gitFailure } from "./git.ts";
import { listRefs } from "./history.ts";
import { asTheUser, FETCH_FLAGS, PUSH_FLAGS } from "./remote.ts";
import type { Repository } from "./repository.ts";

export const TEAM_REFS = "refs/rereview-team";
export const RECORDS_FILE = "records.jsonl";

export interface RecordsBlob {
  oid: string;
  bytes: number;
}

export class TeamRemote {
  private constructor(readonly repository: Repository, readonly name: string, private readonly source: string) {}

  /** Records are read from where they are pushed to. */
  static async open(repository: Repository, name: string): Promise<TeamRemote> {
    const pushUrl = await repository.git.answer(["config", "--get", `remote.${name}.pushurl`]);
    return new TeamRemote(repository, name, pushUrl ?? name);
  }

  /** Each clone's commit, by the last part of its ref. */
  async list(): Promise<Map<string, string>> {
    const listed = await this.#run(["ls-remote", "--refs", "--", this.source, `${TEAM_REFS}/*`]);
    const rows = listed.matchAll(new RegExp(`^(\\w+)\\t${TEAM_REFS}/(.+)$`, "gm"));
    return new Map([...rows].map(([, commit = "", clone = ""]) => [clone, commit]));
  }

  /** Each clone's file of records, if its ref leads to one. It leaves no ref behind. */
  async fetch(clones: readonly string[]): Promise<Map<string, RecordsBlob>> {
    const blobs = new Map<string, RecordsBlob>();
    if (clones.length === 0) return blobs;
    const { git } = this.repository;
    const scratch = `refs/rereview-fetched/${crypto.randomUUID()}`;
    // With a glob, a ref that was deleted a moment ago is no error.
    const refspecs = clones.map((clone) => `+${TEAM_REFS}/${clone}*:${scratch}/${clone}*\n`).join("");
    try {
      // A partial clone would otherwise leave the file itself on the remote.
      await this.#run(["fetch", ...FETCH_FLAGS, "--no-filter", "--stdin", "--", this.source], refspecs);
      const stdin = clones.map((clone) => `${scratch}/${clone}:${RECORDS_FILE} ${clone}\n`).join("");
      const format = "--batch-check=%(objecttype) %(objectname) %(objectsize) %(rest)";
      const found = await git.text(["cat-file", format], { stdin });
      for (const [, oid = "", bytes, clone = ""] of found.matchAll(/^blob (\w+) (\d+) (\w+)$/gm)) {
        blobs.set(clone, { oid, bytes: Number(bytes) });
      }
      return blobs;
    } finally {
      const stdin = (await listRefs(this.repository, [scratch])).map(({ name }) => `delete ${name}\n`).join("");
      if (stdin) await git.run(["update-ref", "--stdin"], { stdin, takesLock: true });
    }
  }

  async read({ oid }: RecordsBlob): Promise<string> {
    return new TextDecoder().decode((await this.repository.git.run(["cat-file", "blob", oid])).stdout);
  }

  /** A commit that holds `records`. That is `current` if it already does. */
  async commit(records: string, current: string | undefined): Promise<string> {
    const { git } = this.repository;
    const write = async (args: string[], stdin: string) => (await git.text(args, { stdin })).trim();
    const blob = await write(["hash-object", "-w", "--stdin"], records);
    const tree = await write(["mktree"], `100644 blob ${blob}\t${RECORDS_FILE}\n`);
    if (current && await git.answer(["rev-parse", "--verify", "--quiet", `${current}^{tree}`]) === tree) return current;
    return await write(["commit-tree", tree], "Share records\n");
  }

  /** Moves a clone's ref, or with null deletes it, unless it is no longer at `from`. */
  async push(clone: string, { from = "", to }: { from: string | undefined; to: string | null }): Promise<void> {
    const ref = `${TEAM_REFS}/${clone}`;
    await this.#run([
      "push",
      ...PUSH_FLAGS,
      `--force-with-lease=${ref}:${from}`,
      "--",
      this.name,
      `${to ?? ""}:${ref}`,
    ]);
  }

  async #run(args: readonly string[], stdin?: string): Promise<string> {
    const { code, stdout, stderr } = await this.repository.git.attempt(args, { ...asTheUser(this.repository), stdin });
    if (code === 0) return new TextDecoder().decode(stdout);
    const stop = args[0] === "push" ? ". To only fetch, run: rereview sync --no-share" : "";
    const hint = `Fix what git reports, or name another remote with --remote; then run this again${stop}`;
    throw new Failure("broken", `Cannot sync with ${this.name}, because ${gitFailure(args, stderr).message}`, hint);
  }
}
