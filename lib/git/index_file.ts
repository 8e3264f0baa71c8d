// Reads the plainest form of git's index (version 2 in gitformat-index(5)), where that spares a git process on the way
// to every snapshot. Any other form is left to git.

import { toHex } from "../digest.ts";
import { decodeNames } from "./names.ts";
import { type Version, zeroOid } from "./version.ts";

const HEADER = { version: 4, count: 8, length: 12 };
const ENTRY = { changedInSecond: 0, mode: 24, oid: 40, flagsLength: 2 };
const EXTENSION = { size: 4, headerLength: 8 };
const ASSUME_UNCHANGED_OR_EXTENDED = 0xc000;
const NAME_LENGTH = 0x0fff;

export class IndexFile {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #oidLength: number;

  constructor(path: string, objectFormat: string) {
    this.#bytes = Deno.readFileSync(path);
    this.#view = new DataView(this.#bytes.buffer, this.#bytes.byteOffset, this.#bytes.length);
    this.#oidLength = zeroOid(objectFormat).length / 2;
  }

  /** True only when this file holds every entry, and none is marked assume-unchanged or skip-worktree. */
  hidesNothing(): boolean {
    const view = this.#view;
    if (view.getUint32(HEADER.version) !== 2) return false;
    const flagsAt = ENTRY.oid + this.#oidLength;
    let at = HEADER.length;
    for (let left = view.getUint32(HEADER.count); left > 0; left--) {
      const flags = view.getUint16(at + flagsAt);
      if (flags & ASSUME_UNCHANGED_OR_EXTENDED || (flags & NAME_LENGTH) === NAME_LENGTH) return false;
      at += padded(flagsAt + ENTRY.flagsLength + (flags & NAME_LENGTH));
    }
    // An extension whose name is in lower case, as a split index's is, changes what the entries mean.
    while (at < view.byteLength - this.#oidLength) {
      if (view.getUint8(at) > "Z".charCodeAt(0)) return false;
      at += EXTENSION.headerLength + view.getUint32(at + EXTENSION.size);
    }
    return true;
  }

  /** The files that had last changed in `second` or later when they were indexed. For an index that hides nothing. */
  pathsChangedSince(second: number): string[] {
    const view = this.#view;
    const flagsAt = ENTRY.oid + this.#oidLength;
    const paths: string[] = [];
    let at = HEADER.length;
    for (let left = view.getUint32(HEADER.count); left > 0; left--) {
      const nameStart = at + flagsAt + ENTRY.flagsLength;
      const nameEnd = nameStart + (view.getUint16(at + flagsAt) & NAME_LENGTH);
      if (view.getUint32(at + ENTRY.changedInSecond) >= second) {
        paths.push(decodeNames(this.#bytes.subarray(nameStart, nameEnd)));
      }
      at += padded(nameEnd - at);
    }
    return paths;
  }

  /** For an index that git was told to write in version 2. */
  entries(): Map<string, Version> {
    const entries = new Map<string, Version>();
    let at = HEADER.length;
    for (let left = this.#view.getUint32(HEADER.count); left > 0; left--) {
      const oidEnd = at + ENTRY.oid + this.#oidLength;
      const nameEnd = this.#bytes.indexOf(0, oidEnd + ENTRY.flagsLength);
      entries.set(decodeNames(this.#bytes.subarray(oidEnd + ENTRY.flagsLength, nameEnd)), {
        mode: this.#view.getUint32(at + ENTRY.mode).toString(8),
        oid: toHex(this.#bytes.subarray(at + ENTRY.oid, oidEnd)),
      });
      at += padded(nameEnd - at);
    }
    return entries;
  }
}

/** An entry ends in one to eight zero bytes, at a multiple of eight. */
function padded(length: number): number {
  return (length + 8) & ~7;
}
