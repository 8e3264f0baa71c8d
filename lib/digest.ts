/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown, indent = 0): string {
  return JSON.stringify(sortKeys(value), null, indent);
}

function sortKeys(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(sortKeys);
  const sorted: Record<string, unknown> = Object.create(null);
  for (const key of Object.keys(value).sort()) sorted[key] = sortKeys((value as Record<string, unknown>)[key]);
  return sorted;
}

export async function sha256Hex(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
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
