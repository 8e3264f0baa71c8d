// Makes new versions of files out of lines picked from a weave, and stores them all with one git process.

import type { ObjectStore } from "../../git/object_store.ts";
import { MODE, type Version } from "../../git/version.ts";
import { concatBytes } from "../../process/captured_stream.ts";
import type { WeaveLine } from "./weave.ts";

export class VersionBatch {
  readonly #waiting: { version: Version; bytes: Uint8Array }[] = [];

  /**
   * The version has no id until `write` has run, so do not compare or copy it before that.
   * `like` gives the mode, and says whether a file with no lines exists.
   */
  add(lines: readonly WeaveLine[], like: Version | null): Version | null {
    if (!like && lines.length === 0) return null;
    const version = { mode: like?.mode ?? MODE.file, oid: "" };
    this.#waiting.push({ version, bytes: concatBytes(lines.map(({ text }) => text)) });
    return version;
  }

  async write(store: ObjectStore): Promise<void> {
    const oids = await store.writeBlobs(this.#waiting.map(({ bytes }) => bytes));
    for (const [index, { version }] of this.#waiting.entries()) {
      const oid = oids[index];
      if (!oid) throw new Error("git stored fewer blobs than it was given");
      version.oid = oid;
    }
  }
}
