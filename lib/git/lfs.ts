// Computes a Git LFS pointer without running LFS, whose filter would copy the file into `.git`.

import { sha256OfFile } from "../digest.ts";

const POINTER_START = "version https://git-lfs.github.com/spec/v1\n";
const LARGEST_POINTER_BYTES = 1024;

/** What LFS's clean filter would make of a file. It passes an empty file, or a pointer, through. */
export async function lfsPointer(path: string, size: number): Promise<Uint8Array> {
  if (size < LARGEST_POINTER_BYTES) {
    const content = Deno.readFileSync(path);
    const text = new TextDecoder().decode(content);
    if (size === 0 || (text.startsWith(POINTER_START) && /^oid sha256:\w{64}\nsize \d+\n$/m.test(text))) return content;
  }
  return new TextEncoder().encode(`${POINTER_START}oid sha256:${await sha256OfFile(path)}\nsize ${size}\n`);
}
