// Reads committed versions of files as text, and gives a rebuilt text the form that the repository stores.

import type { ObjectStore } from "../../git/object_store.ts";
import { isRegularFile, type Version } from "../../git/version.ts";
import { LIMITS } from "../../limits.ts";
import { type FileText, plainText } from "./file_edits.ts";

const BYTE_ORDER_MARK = "\uFEFF";

export class CommitTexts {
  private constructor(private readonly blobs: ReadonlyMap<string, Uint8Array>) {}

  static async read(store: ObjectStore, versions: readonly (Version | null)[]): Promise<CommitTexts> {
    const sizes = await store.sizes(
      versions.flatMap((version) => version && isRegularFile(version) ? version.oid : []),
    );
    const small = [...sizes].filter(([, size]) => size <= LIMITS.importedFileBytes).map(([oid]) => oid);
    return new CommitTexts(await store.readBlobs(small));
  }

  #stored(version: Version | null): FileText | undefined {
    if (!version) return null;
    const bytes = this.blobs.get(version.oid);
    return bytes && !bytes.includes(0) ? new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes) : undefined;
  }

  /** Undefined for what is not text, is too large, or is not at hand. */
  of(version: Version | null): FileText | undefined {
    const text = this.#stored(version);
    return text && plainText(text);
  }

  /** `text` with the line ends and the byte order mark of the version `like`. */
  encode(text: string, like: Version | null): Uint8Array {
    const model = this.#stored(like) ?? "";
    const body = /^[^\n]*\r\n/.test(model) ? text.replaceAll("\n", "\r\n") : text;
    return new TextEncoder().encode(model.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK + body : body);
  }
}
