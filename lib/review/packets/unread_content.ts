// Finds the changed files whose content no patch shows, and says which of them stand in the way of a review.

import type { BlobContents } from "../../git/blob_contents.ts";
import { hasBinaryName, hasSourceName } from "../../git/file_types.ts";
import type { LeftOut } from "../../git/patch.ts";
import { isText } from "../../git/text_patches.ts";
import { type Change, MODE, type Version } from "../../git/version.ts";
import { LIMITS, MIB } from "../../limits.ts";
import type { MissingFile } from "../../snapshot/missing_content.ts";
import type { ReviewContext } from "../context.ts";

export interface UnreadContent {
  /** Text that cannot be shown. */
  unshown: LeftOut[];
  /** Named to the reviewers, but with nothing to read: binary files and submodules. */
  binary: string[];
  /** Those of `unshown` that a fetch would bring. */
  missing: MissingFile[];
}

const TOO_LARGE = `over ${LIMITS.storedFileBytes / MIB} MiB`;

/** A path may have a second change, to its staged version. `leftOut` is what their patches lack. */
export function findUnreadContent(
  { live, state }: ReviewContext,
  changes: readonly Change[],
  { contents, leftOut }: { contents: BlobContents; leftOut: readonly LeftOut[] },
): UnreadContent {
  const lacking = new Map(leftOut.map(({ path, reason }) => [path, reason]));
  const unshown = new Map<string, string>();
  const binary = new Set<string>();
  const missing: MissingFile[] = [];
  for (const { path, from, to } of changes) {
    const before = contents.get(from);
    const after = contents.get(to);
    // A large file on disk is hashed and not stored, so no fetch would bring it.
    const isLargeOnDisk = (version: Version | null) => {
      const { disk, size = 0 } = live.paths.get(path) ?? {};
      return lacking.has(path) && size > LIMITS.storedFileBytes && version?.oid === disk?.oid;
    };
    const absent = [from, to].flatMap((version) => {
      const content = contents.get(version);
      return content?.kind === "missing" && !isLargeOnDisk(version) ? [{ path, inLfs: content.inLfs }] : [];
    });

    if (absent.length > 0) {
      missing.push(...absent);
      unshown.set(path, "this clone has not fetched its content");
    } else if (!to) {
      continue;
    } else if (isLargeOnDisk(to) || after?.kind === "too-large") {
      unshown.set(path, `it is ${TOO_LARGE}`);
    } else if (after?.kind === "binary") {
      const wasText = isText(before) && !hasBinaryName(path);
      // Enough odd bytes make any file binary, which must not get code past the reviewers.
      const mustBeText = wasText || after.isScript || hasSourceName(path) || state.target === path;
      if (mustBeText) unshown.set(path, "git reads it as binary");
      else binary.add(path);
    } else if (to.fingerprint !== undefined || lacking.has(path)) {
      unshown.set(path, lacking.get(path) ?? "it cannot be read");
    } else if (before?.kind === "too-large") {
      unshown.set(path, `it was ${TOO_LARGE}, so the lines that it lost are not shown`);
    } else if (to.mode === MODE.gitlink) {
      binary.add(path);
    }
  }
  return {
    unshown: [...unshown].map(([path, reason]) => ({ path, reason })),
    binary: [...binary].filter((path) => !unshown.has(path)),
    missing,
  };
}
