// The content under review, as a value: a base commit, and every file that differs from it. Whatever needs a file's
// lines asks the subject and never the disk, so an answer is always about the content that its id names.

import type { Hunk } from "../git/hunks.ts";
import type { Version } from "../git/version.ts";
import type { ContentItem } from "../store/formats/content.ts";

export interface Subject {
  /** Equal content has an equal id. */
  readonly id: string;
  readonly base: string | null;
  /** The `--target`, whose files all count as added. Null for a change. */
  readonly target: string | null;
  readonly changes: readonly ContentItem[];
  changeOf(path: string): ContentItem | undefined;
  /** The version of any file, changed or not. Null when there is no such file. */
  versionAt(path: string): Version | null;
  hasFolder(path: string): boolean;
  /** The changed file that a file which is gone has become, by a rename in the change or in a new base. */
  renamedTo(path: string, version: Version): string | undefined;
  /** The lines of any version, also an earlier one. Undefined when it is not text, or is no longer stored. */
  lines(version: Version): readonly string[] | undefined;
  /** The blob's own bytes read as UTF-8, even where `lines` decodes UTF-16, spells out zero bytes or follows LFS. */
  rawLines(version: Version): readonly string[] | undefined;
  /** The diff between any two versions, in the file's order. Undefined where `lines` would be. */
  hunks(from: Version | null, to: Version | null): readonly Hunk[] | undefined;
}
