// Works out object ids as git does, where starting git for it would cost too much.

import { toHex } from "../digest.ts";
import { concatBytes } from "../process/captured_stream.ts";

/** The hash that a repository with this object format uses. */
export async function gitHash(objectFormat: string, bytes: BufferSource): Promise<string> {
  return toHex(new Uint8Array(await crypto.subtle.digest(objectFormat === "sha256" ? "SHA-256" : "SHA-1", bytes)));
}

export function blobId(objectFormat: string, content: Uint8Array): Promise<string> {
  return gitHash(objectFormat, concatBytes([new TextEncoder().encode(`blob ${content.length}\0`), content]));
}
