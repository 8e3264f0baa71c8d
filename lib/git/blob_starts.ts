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
  await visitBlobStarts(store, oids, { length, visit: (oid, start) => starts.set(oid, String.fromCharCode(...start)) });
  return starts;
}

/** Hands over the first `length` bytes of each blob that is there, one at a time. */
export async function visitBlobStarts(
  store: ObjectStore,
  oids: readonly string[],
  { length, visit }: { length: number; visit(oid: string, start: Uint8Array): void },
): Promise<void> {
  if (oids.length === 0) return;
  // Each answer is the line "OID TYPE SIZE", the bytes and a line end, or just the line "OID missing".
  let header = "";
  let blob: { oid: string; size: number; seen: number; start: Uint8Array } | undefined;
  const onChunk = (chunk: Uint8Array) => {
    for (let at = 0; at < chunk.length;) {
      if (!blob) {
        const byte = chunk[at++] ?? NEWLINE;
        header += String.fromCharCode(byte);
        if (byte !== NEWLINE) continue;
        const [oid = "", , size] = header.split(" ");
        header = "";
        if (size === undefined) continue;
        blob = { oid, size: Number(size), seen: 0, start: new Uint8Array(Math.min(length, Number(size))) };
        continue;
      }
      const taken = Math.min(chunk.length - at, blob.size + 1 - blob.seen);
      const wanted = Math.min(taken, blob.start.length - blob.seen);
      if (wanted > 0) blob.start.set(chunk.subarray(at, at + wanted), blob.seen);
      at += taken;
      blob.seen += taken;
      if (blob.seen <= blob.size) continue;
      visit(blob.oid, blob.start);
      blob = undefined;
    }
  };
  await store.reader.stream(["cat-file", "--batch"], { stdin: `${[...new Set(oids)].join("\n")}\n`, onChunk });
}
