import { inspectPath } from "../../disk.ts";
import { type Change, MODE, sameVersion, type Version } from "../../git/version.ts";
import { LIMITS } from "../../limits.ts";
import type { Actor, FileHistory } from "../../store/formats/chain.ts";
import { actorsNow } from "./actors.ts";
import type { OpenChain } from "./open_chain.ts";
import { byTrackPath, hasAgentWork, latest } from "../lines/file_history.ts";

/** How some content differs from the chain's base. */
export interface Content {
  changes: Map<string, Change>;
  /** Paths of which nothing is known, and which are taken to be as they last were. */
  unseen: ReadonlySet<string>;
}

export function contentOf(changes: readonly Change[], unseen: Iterable<string> = []): Content {
  return { changes: new Map(changes.map((change) => [change.path, change])), unseen: new Set(unseen) };
}

/** `later` starts from where `earlier` ends. */
export function stack(earlier: readonly Change[], later: Content): Content {
  const { changes } = contentOf(earlier);
  for (const [path, change] of later.changes) changes.set(path, { ...changes.get(path) ?? change, to: change.to });
  return { changes, unseen: later.unseen };
}

export function versionIn({ changes }: Content, { path, base }: Pick<FileHistory, "path" | "base">): Version | null {
  return changes.has(path) ? changes.get(path)!.to : base;
}

export interface Worktree extends Content {
  head: string | null;
  leftOut: string[];
}

/** The worktree against HEAD. */
export async function readWorktree({ workspace, repository }: OpenChain): Promise<Worktree> {
  const leftOut: string[] = [];
  const { head, dirty } = await workspace.readWorktree((untracked) => {
    const sized = untracked.map((path) => ({ path, size: inspectPath(`${repository.root}/${path}`)?.size ?? 0 }));
    let total = 0;
    return sized.sort((a, b) => a.size - b.size).flatMap(({ path, size }, position) => {
      const fits = size <= LIMITS.trackedUntrackedFileBytes && (total += size) <= LIMITS.trackedUntrackedBytes &&
        position < LIMITS.trackedUntrackedFiles && !path.endsWith("/");
      if (!fits) leftOut.push(path.replace(/\/$/, ""));
      return fits ? [path] : [];
    });
  });
  const { seen = [], unseen = [] } = Object.groupBy(
    dirty,
    ({ unmerged, disk }) => unmerged || (disk?.fingerprint && disk.mode !== MODE.gitlink) ? "unseen" : "seen",
  );
  const changes = seen.map(({ path, head, disk }) => ({
    path,
    from: head,
    to: disk && { mode: disk.mode, oid: disk.oid },
  }));
  return { ...contentOf(changes, [...leftOut, ...unseen.map(({ path }) => path)]), head, leftOut };
}

export function contentKey(path: string, version: Version | null): string {
  return `${version?.oid.slice(0, 16)} ${path}`;
}

/** Who to put a file's new version down to. */
export function attributor({ chain, inDoubt }: OpenChain): (track: FileHistory, to: Version | null) => Actor {
  const actorOf = actorsNow(chain);
  const counted = new Set([...chain.recent, chain.stashed].flatMap(({ content }) => content));
  const leftOut = new Set(chain.left_out);
  return (track, to) => {
    // A squash merge, or a checkout of one file, brings in what already has a record, and an old stash earlier work.
    if (!hasAgentWork(track) && counted.has(contentKey(track.path, to))) return "before";
    const actor = actorOf(track);
    return actor !== "before" && (inDoubt.has(track.path) || leftOut.has(track.path)) ? "unknown" : actor;
  };
}

/** Adds a snapshot to the chain, if `content` differs from the last. */
export function capture(open: OpenChain, content: Content): void {
  const { chain } = open;
  const tracks = byTrackPath(chain.tracks);
  for (const { path, from } of content.changes.values()) {
    if (!tracks.has(path)) tracks.set(path, { path, base: from, edits: [] });
  }
  const actorOf = attributor(open);
  const step = chain.step + 1;
  for (const track of tracks.values()) {
    const to = versionIn(content, track);
    if (content.unseen.has(track.path) || sameVersion(to, latest(track))) continue;
    // A new file that git has begun to ignore was never meant for the commit.
    if (
      !to && !track.base && inspectPath(`${open.repository.root}/${track.path}`)?.isFile &&
      !content.changes.has(track.path)
    ) {
      track.edits = [];
      open.rewritten = true;
      continue;
    }
    track.edits.push({ step, actor: actorOf(track, to), to });
    chain.step = step;
  }
  const editing = chain.step === step ? chain.sessions.filter(({ turn }) => turn) : [];
  for (const session of editing) {
    Object.assign(session, { changed: true, in_doubt: session.in_doubt || editing.length > 1 });
  }
  chain.tracks = [...tracks.values()].filter(({ edits }) => edits.length > 0);
  open.inDoubt.clear();
}
