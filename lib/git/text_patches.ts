// Writes changes out as patches for reading. They show text that git would not, so `git apply` may not take them.

import { BlobContents, type Content } from "./blob_contents.ts";
import type { ObjectStore } from "./object_store.ts";
import { type FilePatch, filePatches, type LeftOut, planPatch } from "./patch.ts";
import { type Change, sameVersion } from "./version.ts";

export interface TextPatches {
  patches: FilePatch[];
  leftOut: LeftOut[];
  contents: BlobContents;
}

/** A patch that is not of the stored bytes has a line before it that says so, behind `#`. */
export async function textPatches(store: ObjectStore, changes: readonly Change[]): Promise<TextPatches> {
  const contents = await BlobContents.ofChanges(store, changes);
  const comparable = changes.map((change): Change => {
    const replacesBinary = contents.get(change.from)?.kind === "binary" && isText(contents.get(change.to));
    return contents.comparableChange(replacesBinary ? { ...change, from: null } : change);
  });
  const withSameText = comparable.filter(({ from, to }) => sameVersion(from, to) && !to?.fingerprint);
  const plan = await planPatch(store, comparable);
  const patches = [
    ...await filePatches(store, plan.changes),
    ...withSameText.map(({ path }) => ({
      paths: [path],
      status: "M",
      binary: false,
      text: `# ${JSON.stringify(path)} has the same lines as before, and is stored in another way.\n`,
    })),
  ];

  const byPath = new Map(changes.map((change) => [change.path, change]));
  for (const patch of patches) {
    const [path = "", oldPath = path] = patch.paths;
    const before = formOf(contents.get(byPath.get(oldPath)?.from));
    const after = formOf(contents.get(byPath.get(path)?.to));
    patch.text = noteOnForm(path, before, after) + patch.text;
  }
  return { patches, leftOut: plan.leftOut, contents };
}

export function isText(content: Content | undefined): boolean {
  return content?.kind === "text" || content?.kind === "converted";
}

const PLAIN = "plain text";
const BINARY = "binary";

function formOf(content: Content | undefined): string | undefined {
  if (content?.kind === "text") return PLAIN;
  if (content?.kind === "binary") return BINARY;
  if (content?.kind !== "converted") return undefined;
  const { encoding, inLfs } = content;
  if (encoding === "UTF-8") return inLfs ? "text in Git LFS" : "text with zero bytes";
  return inLfs ? `${encoding} text in Git LFS` : `${encoding} text`;
}

function noteOnForm(path: string, before: string | undefined, after: string | undefined): string {
  const name = JSON.stringify(path);
  if (before && after && before !== after) return `# ${name} was ${before}, and is now ${after}.\n`;
  const form = after ?? before;
  return form && form !== PLAIN && form !== BINARY ? `# ${name} is ${form}.\n` : "";
}
