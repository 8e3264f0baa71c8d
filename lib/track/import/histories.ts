// Builds the history of each file of a commit from the edits that it took. What no transcript shows is `unknown`.

import { changesOfEach, type Commit } from "../../git/log.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { type Change, MODE, sameVersion, type Version } from "../../git/version.ts";
import type { Edit, FileHistory } from "../../store/formats/chain.ts";
import { latestVersion } from "../lines/file_history.ts";
import type { PastEdit } from "./collect.ts";
import { CommitTexts } from "./commit_texts.ts";
import { replay } from "./replay.ts";
import type { Spool } from "./spool.ts";
import type { Turn } from "./turns.ts";

const FILES_AT_ONCE = 16;

export interface Rebuilt {
  histories: FileHistory[];
  /** How many edits fit no version of their file. */
  leftOut: number;
}

export async function historiesOf(
  commit: Commit,
  turns: ReadonlyMap<PastEdit, Turn>,
  { store, spool }: { store: ObjectStore; spool: Spool },
): Promise<Rebuilt> {
  const [changes = []] = await changesOfEach(store.repository, [commit]);
  const byPath = Map.groupBy(turns, ([{ path }]) => path);
  const edited = changes.filter(({ path }) => byPath.has(path));
  const seen = new Map<string, Edit[]>();
  let leftOut = 0;
  for (let start = 0; start < edited.length; start += FILES_AT_ONCE) {
    const some = edited.slice(start, start + FILES_AT_ONCE);
    const texts = await CommitTexts.read(store, some.flatMap(({ from, to }) => [from, to]));
    const drafts: { version: Version; bytes: Uint8Array }[] = [];
    for (const { path, from, to } of some) {
      const toReplay = (byPath.get(path) ?? []).map(([{ content }, turn]) => ({
        turn,
        read: () => spool.get(content),
      }));
      const [base, final] = [texts.of(from), texts.of(to)];
      if (base === undefined || final === undefined) {
        leftOut += toReplay.length;
        continue;
      }
      const versionOf = (text: string | null): Version | null => {
        if (text === null) return null;
        if (text === final || text === base) return text === final ? to : from;
        // It gets its id once all are written, by one git process.
        const version = { mode: (to ?? from)?.mode ?? MODE.file, oid: "" };
        drafts.push({ version, bytes: texts.encode(text, to ?? from) });
        return version;
      };
      const edits: Edit[] = [];
      leftOut += replay(toReplay, { base, final }, ({ turn: { step, actor, writer }, isBeforeTurn, text }) => {
        const to = versionOf(text);
        edits.push(isBeforeTurn ? { step: step - 1, actor: "unknown", to } : { step, actor, writer, to });
      });
      seen.set(path, edits);
    }
    const oids = await store.writeBlobs(drafts.map(({ bytes }) => bytes));
    for (const [index, { version }] of drafts.entries()) version.oid = oids[index] ?? "";
  }
  const lastStep = ([...turns.values()].at(-1)?.step ?? 0) + 1;
  return { histories: upToCommit(changes, seen, lastStep), leftOut };
}

/** Ends each history at the commit's version. */
function upToCommit(changes: readonly Change[], seen: ReadonlyMap<string, Edit[]>, lastStep: number): FileHistory[] {
  const unseenCreations = changes.flatMap(({ path, from }) => {
    const first = seen.get(path)?.[0];
    return !from && first?.actor === "unknown" ? first.step : [];
  }).sort((a, b) => a - b);
  return changes.map(({ path, from, to }) => {
    const file: FileHistory = { path, base: from, edits: seen.get(path) ?? [] };
    if (sameVersion(latestVersion(file), to)) return file;
    // A file that was moved goes in the step in which the new one came, so that its lines are followed there.
    const movedAt = to ? undefined : unseenCreations.find((step) => step > (file.edits.at(-1)?.step ?? 0));
    return { ...file, edits: [...file.edits, { step: movedAt ?? lastStep, actor: "unknown", to }] };
  });
}
