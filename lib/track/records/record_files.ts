// The patches and the feedback in a record's folder: their names, how they are made, and how they are read.

import { exists } from "../../disk.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { type LeftOut, planPatch, writePatch } from "../../git/patch.ts";
import type { Change } from "../../git/version.ts";
import { concatBytes } from "../../process/captured_stream.ts";

export interface UserMessage {
  text: string;
  at: string | undefined;
}

export function followUpFiles(commit: string): { patch: string; feedback: string } {
  const name = `follow-up-${commit.slice(0, 12)}`;
  return { patch: `${name}.patch`, feedback: `${name}.md` };
}

export function formatFeedback(feedback: readonly UserMessage[]): string {
  return feedback.map(({ text, at }) => `## ${at ?? "Undated"}\n\n${text}\n\n`).join("");
}

/** The text of the named files, one after the other. A record need not have them all. */
export function readRecordFiles(folder: string, names: readonly string[]): string {
  const paths = names.map((name) => `${folder}/${name}`);
  return paths.filter(exists).map((path) => Deno.readTextFileSync(path)).join("");
}

export function withoutBinary(patch: string): string {
  const files = patch.split(/^(?=diff --git )/m);
  return files.map((file) => file.replace(/^GIT binary patch\n[^]*/m, "Binary file\n")).join("");
}

/** A patch that `git apply` takes, and the files that it cannot hold. */
export async function buildRecordPatch(
  store: ObjectStore,
  changes: readonly Change[],
): Promise<{ bytes: Uint8Array; leftOut: LeftOut[] }> {
  const plan = await planPatch(store, changes);
  const chunks: Uint8Array[] = [];
  const lacksOldContent = new Set(plan.shownInFull);
  await writePatch(store, plan.changes.filter(({ path }) => !lacksOldContent.has(path)), {
    binary: true,
    onChunk: (chunk) => chunks.push(chunk),
  });
  const leftOut = [
    ...plan.leftOut,
    ...plan.shownInFull.map((path) => ({ path, reason: "its earlier content is not stored" })),
  ];
  return { bytes: concatBytes(chunks), leftOut };
}
