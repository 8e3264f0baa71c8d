/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown, indent = 0): string {
  return JSON.stringify(sortKeys(value), null, indent);
}

/** Copies only what is out of order: a large snapshot is mostly built in order already. */
function sortKeys(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    let copy: unknown[] | undefined;
    for (let index = 0; index < value.length; index++) {
      const sorted = sortKeys(value[index]);
      if (sorted !== value[index]) (copy ??= [...value])[index] = sorted;
    }
    return copy ?? value;
  }
  const object = value as Record<string, unknown>;
  const keys = Object.keys(object);
  const members = keys.map((key) => sortKeys(object[key]));
  if (keys.every((key, index) => members[index] === object[key] && (index === 0 || keys[index - 1]! < key))) {
    return value;
  }
  return Object.fromEntries(
    keys.map((key, index) => [key, members[index]] as const).sort(([a], [b]) => a < b ? -1 : 1),
  );
}

export async function sha256Hex(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}

const HEX_PAIRS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

export function toHex(bytes: Uint8Array): string {
  let hex = "";
  for (let at = 0; at < bytes.length; at++) hex += HEX_PAIRS[bytes[at]!];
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
  for (let read = await file.read(buffer); read !== null; read = await file.read(buffer)) {
    hash.update(buffer.subarray(0, read));
  }
  return hash.digest("hex");
}
