// Writes the part of a packet's diff for each file that a reviewer has yet to read.

import type { UnreadFile } from "../../evidence/coverage.ts";
import { BlobContents } from "../../git/blob_contents.ts";
import { isText } from "../../git/text_patches.ts";
import { isBlob } from "../../git/version.ts";
import { missingContentFailure } from "../../snapshot/missing_content.ts";
import type { ReviewContext } from "../context.ts";
import { type DiffSection, mainPath } from "./chunks.ts";
import { byRisk, patchesFor, reviewableDiffOf, stagedEditsOf } from "./reviewable_diff.ts";

const STAGED_NOTE =
  '# The staged version differs from the file on disk, and a commit without "git add" would take it. From disk to staged:\n';

/** Where the version that was last read is no longer stored, or was no text, the file's whole change is shown instead. */
export async function withStoredStarts(
  { workspace, live }: ReviewContext,
  files: readonly UnreadFile[],
): Promise<UnreadFile[]> {
  const starts = files.filter(({ buildsOn }) => buildsOn.length > 0).map(({ change }) => change.from);
  const contents = await BlobContents.of(workspace.objects, starts, live.content);
  const changes = new Map(live.content.map((change) => [change.path, change]));
  return files.map((file) => {
    const { from } = file.change;
    const whole = changes.get(file.path);
    const isGone = file.buildsOn.length > 0 && isBlob(from) && !isText(contents.get(from));
    return isGone && whole ? { path: file.path, change: whole, buildsOn: [] } : file;
  });
}

/** Comes before any packet is sent, since a reading would still stand after the fetch, and the file never be shown. */
export async function refuseMissingContent(context: ReviewContext): Promise<void> {
  const { missing, overLimit } = await reviewableDiffOf(context);
  if (missing.length === 0) return;
  const { unread } = await context.ledger.status();
  const wanted = missing.filter(({ path }) => unread.has(path) && !overLimit.has(path));
  if (wanted.length > 0) throw await missingContentFailure(context.workspace, context.live, wanted);
}

/** Highest risk first. Every file gets a section, even if that only says why it is not shown. */
export async function sectionsFor(context: ReviewContext, files: readonly UnreadFile[]): Promise<DiffSection[]> {
  if (files.length === 0) return [];
  const whole = await reviewableDiffOf(context);
  const paths = new Set(files.map(({ path }) => path));
  const changes = new Map(context.live.content.map((change) => [change.path, change]));
  const stagedEdits = stagedEditsOf(context.live.content.filter(({ path }) => paths.has(path)));
  const isEverything = files.length === changes.size - context.generated.paths.size &&
    files.every(({ buildsOn }) => buildsOn.length === 0);
  const [onDisk, inIndex] = await Promise.all([
    isEverything ? whole : patchesFor(context, files.map(({ change }) => change)),
    patchesFor(context, stagedEdits),
  ]);

  const sections = onDisk.patches.map(({ paths, status, text }): DiffSection => ({ paths, status, text }));
  const byPath = new Map(sections.flatMap((section) => section.paths.map((path) => [path, section])));
  const unshown = new Map(whole.unshown.map(({ path, reason }) => [path, reason]));
  for (const { path } of files.filter(({ path }) => !byPath.has(path))) {
    const why = unshown.get(path) ??
      (changes.get(path)?.to ? "its content on disk has no new difference" : "it is deleted");
    const section = { paths: [path], status: "-", text: `# ${JSON.stringify(path)} is not shown: ${why}\n` };
    sections.push(section);
    byPath.set(path, section);
  }
  for (const patch of inIndex.patches) {
    const section = byPath.get(mainPath(patch));
    if (section) section.text += STAGED_NOTE + patch.text;
  }
  return byRisk(context, sections);
}
