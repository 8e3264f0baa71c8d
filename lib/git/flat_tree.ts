// Writes git tree objects whose entries are named by number, so that many files can be compared with no name to parse.

import { concatBytes } from "../process/captured_stream.ts";
import { gitHash } from "./object_id.ts";
import type { ObjectStore } from "./object_store.ts";
import type { Version } from "./version.ts";

const LONGEST_STORED_BLOCK = 0xffff;
const ADLER_MODULUS = 65521;

/**
 * Writes a tree of numbered blobs straight into the store, and returns its id. `git mktree` would do, but starting it
 * and having it look up each blob takes a tenth of a whole snapshot.
 */
export async function writeFlatTree(
  store: ObjectStore,
  entries: readonly (readonly [number, Version])[],
): Promise<string> {
  const named = entries.map(([position, version]) => ({ name: String(position), version }));
  // Git orders a tree's entries as text, so 10 comes before 2.
  named.sort((a, b) => a.name < b.name ? -1 : 1);
  const body = named.map(({ name, version }) => `${version.mode} ${name}\0${hexToBinary(version.oid)}`).join("");
  const text = `tree ${body.length}\0${body}`;
  const object = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) object[at] = text.charCodeAt(at);
  const oid = await gitHash(store.repository.objectFormat, object);
  if (!store.hasLoose(oid)) store.writeLoose(oid, zlibStored(object));
  return oid;
}

function hexToBinary(hex: string): string {
  let binary = "";
  for (let at = 0; at < hex.length; at += 2) binary += String.fromCharCode(parseInt(hex.slice(at, at + 2), 16));
  return binary;
}

/** Zlib's framing with no compression: object ids do not compress. */
function zlibStored(bytes: Uint8Array): Uint8Array {
  const parts: Uint8Array[] = [Uint8Array.of(0x78, 0x01)];
  for (let at = 0; at < bytes.length; at += LONGEST_STORED_BLOCK) {
    const block = bytes.subarray(at, at + LONGEST_STORED_BLOCK);
    const { length } = block;
    const isLast = at + length === bytes.length;
    // A block opens with its length and that length's complement, each with the low byte first.
    parts.push(Uint8Array.of(isLast ? 1 : 0, length, length >> 8, ~length, ~length >> 8), block);
  }
  return concatBytes([...parts, adler32(bytes)]);
}

/** The checksum that ends a zlib stream (RFC 1950). */
function adler32(bytes: Uint8Array): Uint8Array {
  let low = 1;
  let high = 0;
  for (let at = 0; at < bytes.length; at++) {
    low = (low + (bytes[at] ?? 0)) % ADLER_MODULUS;
    high = (high + low) % ADLER_MODULUS;
  }
  return Uint8Array.of(high >> 8, high, low >> 8, low);
}
