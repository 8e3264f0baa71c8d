// Reads the first bytes of blobs, without holding any of them whole.

import type { ObjectStore } from "./object_store.ts";

const NEWLINE = 0x0a;

/** The first `length` bytes of each blob that is there, as text. */
export async function readBlobStarts(
  store: ObjectStore,
  oids: readonly string[],
  length: number,
): Promise<Map<string, string>> {
  const starts = new Map<string, string>();
  if (oids.length === 0) return starts;
  // Each answer is the line "OID TYPE SIZE", the bytes and a line end, or just the line "OID missing".
  let header = "";
  let blob: { oid: string; size: number; seen: number } | undefined;
  const onChunk = (chunk: Uint8Array) => {
    for (let at = 0; at < chunk.length;) {
      if (!blob) {
        const byte = chunk[at++] ?? NEWLINE;
        header += String.fromCharCode(byte);
        if (byte !== NEWLINE) continue;
        const [oid = "", , size] = header.split(" ");
        header = "";
        if (size !== undefined) blob = { oid, size: Number(size), seen: 0 };
        continue;
      }
      const taken = Math.min(chunk.length - at, blob.size + 1 - blob.seen);
      const wanted = Math.max(0, Math.min(taken, length - blob.seen, blob.size - blob.seen));
      starts.set(blob.oid, (starts.get(blob.oid) ?? "") + String.fromCharCode(...chunk.subarray(at, at + wanted)));
      at += taken;
      blob.seen += taken;
      if (blob.seen > blob.size) blob = undefined;
    }
  };
  await store.reader.stream(["cat-file", "--batch"], { stdin: `${[...new Set(oids)].join("\n")}\n`, onChunk });
  return starts;
}
