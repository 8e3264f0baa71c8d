// Hashes of text, values and files. Stored ids and keys are made from these, so their output must never change.

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown, indent = 0): string {
  return JSON.stringify(sortKeys(value), null, indent);
}

/** Copies only what is out of order: a large snapshot is mostly built in order already. */
function sortKeys(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  return Array.isArray(value) ? sortKeysInArray(value) : sortKeysInObject(value as Record<string, unknown>);
}

function sortKeysInArray(items: readonly unknown[]): readonly unknown[] {
  let copy: unknown[] | undefined;
  for (let index = 0; index < items.length; index++) {
    const sorted = sortKeys(items[index]);
    if (sorted === items[index]) continue;
    copy ??= [...items];
    copy[index] = sorted;
  }
  return copy ?? items;
}

function sortKeysInObject(object: Record<string, unknown>): Record<string, unknown> {
  const keys = Object.keys(object);
  const members = keys.map((key) => sortKeys(object[key]));
  const isSorted = keys.every((key, index) => {
    const previous = index > 0 ? keys[index - 1] : undefined;
    return members[index] === object[key] && (previous === undefined || previous < key);
  });
  if (isSorted) return object;
  const entries = keys.map((key, index) => [key, members[index]] as const);
  return Object.fromEntries(entries.sort(([a], [b]) => a < b ? -1 : 1));
}

export async function sha256Hex(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}

const HEX_PAIRS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

export function toHex(bytes: Uint8Array): string {
  let hex = "";
  for (let at = 0; at < bytes.length; at++) hex += HEX_PAIRS[bytes[at] ?? 0];
  return hex;
}

export async function digestText(text: string): Promise<string> {
  return `sha256:${await sha256Hex(new TextEncoder().encode(text))}`;
}

export function digestValue(value: unknown): Promise<string> {
  return digestText(canonicalJson(value));
}

/** Hashes a file of any size in constant memory. */
export async function sha256OfFile(path: string): Promise<string> {
  // A static import would be hoisted in the bundle, and cost every command its 35 ms.
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256");
  using file = await Deno.open(path);
  const buffer = new Uint8Array(1024 * 1024);
  while (true) {
    const read = await file.read(buffer);
    if (read === null) break;
    hash.update(buffer.subarray(0, read));
  }
  return hash.digest("hex");
}
