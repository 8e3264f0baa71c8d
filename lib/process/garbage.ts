// Keeps memory low while gigabytes pass through. Left to itself, V8 lets hundreds of megabytes of dead values pile up.

import { MIB } from "../limits.ts";

const BYTES_BETWEEN_COLLECTIONS = 8 * MIB;

let bytesSinceCollection = 0;
let collect: (() => void) | undefined;

/** Says that values are about to be made from this many bytes, and will soon be dropped. */
export function expectGarbage(bytes: number): void {
  bytesSinceCollection += bytes;
  if (bytesSinceCollection < BYTES_BETWEEN_COLLECTIONS) return;
  bytesSinceCollection = bytes;
  collect ??= garbageCollector();
  collect();
}

/** The flag gives `gc` only to contexts that are made after it was set. */
function garbageCollector(): () => void {
  const { getBuiltinModule } = globalThis.process;
  getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  return getBuiltinModule("node:vm").runInNewContext("gc");
}
