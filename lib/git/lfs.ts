// Computes Git LFS pointers, and finds what they stand for, without running LFS, which would write into `.git` or fetch.

import { resolve } from "pathe";
import { sha256OfFile } from "../digest.ts";
import { commonDir, type Repository } from "./repository.ts";

const POINTER_START = "version https://git-lfs.github.com/spec/v1\n";
const LARGEST_POINTER_BYTES = 1024;

export interface LfsPointer {
  sha256: string;
  size: number;
}

/** Undefined for any other content. */
export function parseLfsPointer(content: Uint8Array): LfsPointer | undefined {
  if (content.length >= LARGEST_POINTER_BYTES) return undefined;
  const text = new TextDecoder().decode(content);
  if (!text.startsWith(POINTER_START)) return undefined;
  // Anything after the size would be text that nobody is shown.
  const fields = /^(?:ext-\S+ sha256:\w{64}\n)*oid sha256:(\w{64})\nsize (\d+)\n*$/;
  const [, sha256, size] = fields.exec(text.slice(POINTER_START.length)) ?? [];
  return sha256 ? { sha256, size: Number(size) } : undefined;
}

/** What LFS's clean filter would make of a file. It passes an empty file, or a pointer, through. */
export async function lfsPointer(path: string, size: number): Promise<Uint8Array> {
  if (size < LARGEST_POINTER_BYTES) {
    const content = Deno.readFileSync(path);
    if (size === 0 || parseLfsPointer(content)) return content;
  }
  return new TextEncoder().encode(`${POINTER_START}oid sha256:${await sha256OfFile(path)}\nsize ${size}\n`);
}

/** The folder in which LFS keeps what was added or fetched. */
export async function lfsObjectsFolder(repository: Repository): Promise<string> {
  const configured = await repository.git.answer(["config", "--type=path", "lfs.storage"]);
  return resolve(commonDir(repository), configured || "lfs", "objects");
}

export function lfsObjectPath(folder: string, { sha256 }: LfsPointer): string {
  return `${folder}/${sha256.slice(0, 2)}/${sha256.slice(2, 4)}/${sha256}`;
}
