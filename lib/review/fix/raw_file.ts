// Files as they lie on disk, and their digests: `file MODE HASH`, `link TARGET`, `absent` or `opaque`.

import { dirname } from "pathe";
import { sha256Hex, sha256OfFile } from "../../digest.ts";
import { inspectPath } from "../../disk.ts";
import { MIB } from "../../limits.ts";
import { replaceWith } from "../../store/files.ts";

export const ABSENT = "absent";
/** A folder, or a file that cannot be read. */
export const OPAQUE = "opaque";

/** Tells one state of a path from another, byte for byte, whatever git's filters would make of it. */
export async function rawDigest(path: string): Promise<string> {
  const info = inspectPath(path);
  if (!info) return ABSENT;
  if (info.isSymlink) return `link ${Deno.readLinkSync(path)}`;
  try {
    if (!info.isFile) return OPAQUE;
    const hash = info.size > MIB ? await sha256OfFile(path) : await sha256Hex(Deno.readFileSync(path));
    return `file ${((info.mode ?? 0o644) & 0o777).toString(8)} ${hash}`;
  } catch {
    return OPAQUE;
  }
}

/** The permissions and hash in a regular file's digest. Undefined for any other digest. */
export function fileOf(digest: string): { mode: number; hash: string } | undefined {
  const [kind, mode = "", hash = ""] = digest.split(" ");
  return kind === "file" ? { mode: parseInt(mode, 8), hash } : undefined;
}

/** Makes `path` the file or link that `digest` describes. `copy` holds a file's bytes. */
export function writeRawFile(path: string, { digest, copy }: { digest: string; copy?: string }): void {
  Deno.mkdirSync(dirname(path), { recursive: true });
  const file = fileOf(digest);
  replaceWith(path, (draft) => {
    if (file && copy) {
      Deno.copyFileSync(copy, draft);
      if (Deno.build.os !== "windows") Deno.chmodSync(draft, file.mode);
    } else {
      Deno.symlinkSync(linkTargetOf(digest), draft);
    }
  });
}

function linkTargetOf(digest: string): string {
  if (!digest.startsWith("link ")) throw new Error(`"${digest}" is not the digest of a link`);
  return digest.slice("link ".length);
}
