import { toHex } from "../digest.ts";
import { concatBytes } from "../process/captured_stream.ts";
import type { ObjectStore } from "./object_store.ts";
import type { Version } from "./version.ts";

const LONGEST_STORED_BLOCK = 0xffff;

/**
 * Writes a tree of numbered blobs straight into the store, and returns its id. `git mktree` would do, but starting it
 * and having it look up each blob takes a tenth of a whole snapshot.
 */
export async function writeFlatTree(
  store: ObjectStore,
  entries: readonly (readonly [number, Version])[],
): Promise<string> {
  const named = entries.map(([position, version]) => ({ name: String(position), version })).sort((a, b) =>
    a.name < b.name ? -1 : 1
  );
  const body = named.map(({ name, version }) => `${version.mode} ${name}\0${hexToBinary(version.oid)}`).join("");
  const text = `tree ${body.length}\0${body}`;
  const object = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) object[at] = text.charCodeAt(at);
  const algorithm = store.repository.objectFormat === "sha256" ? "SHA-256" : "SHA-1";
  const oid = toHex(new Uint8Array(await crypto.subtle.digest(algorithm, object)));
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
    parts.push(Uint8Array.of(at + length === bytes.length ? 1 : 0, length, length >> 8, ~length, ~length >> 8), block);
  }
  let [low, high] = [1, 0];
  for (let at = 0; at < bytes.length; at++) high = (high + (low = (low + bytes[at]!) % 65521)) % 65521;
  return concatBytes([...parts, Uint8Array.of(high >> 8, high, low >> 8, low)]);
}
