// Small questions about the file system, where a missing path is an answer and not an error.

/** What is at `path`, without following a link. Undefined when there is nothing, or it cannot be reached. */
export function inspectPath(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch {
    return undefined;
  }
}

export function exists(path: string): boolean {
  return inspectPath(path) !== undefined;
}

/** `path` with its links resolved, or undefined when it leads nowhere. */
export function realPath(path: string): string | undefined {
  try {
    const real = Deno.realPathSync(path);
    return Deno.build.os === "windows" ? real.replaceAll("\\", "/") : real;
  } catch {
    return undefined;
  }
}

/** The names in a folder, sorted. None, if it is not there. */
export function namesIn(folder: string): string[] {
  return isFolder(folder) ? [...Deno.readDirSync(folder)].map(({ name }) => name).sort() : [];
}

export function remove(path: string): void {
  if (exists(path)) Deno.removeSync(path, { recursive: true });
}

export function isFile(path: string): boolean {
  return inspectPath(realPath(path) ?? path)?.isFile ?? false;
}

/** Empty for what is not a file. */
export function textOf(path: string): string {
  return isFile(path) ? Deno.readTextFileSync(path) : "";
}

export function isFolder(path: string): boolean {
  return inspectPath(realPath(path) ?? path)?.isDirectory ?? false;
}

/** `path` relative to `folder`, or undefined when it lies outside. Both must be absolute and normalised. */
export function pathInside(folder: string, path: string): string | undefined {
  if (path === folder) return "";
  const prefix = folder.endsWith("/") ? folder : `${folder}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

/** A file's times prove nothing until they are older than the coarsest file system's tick. */
const SETTLED_MS = 2000;

/** What changes when a file does, unless both happen within one tick of the clock. */
export function signatureOf(info: Deno.FileInfo | undefined): string {
  return info ? `:${info.size}:${info.ino}:${info.mode}:${info.mtime?.getTime()}:${info.ctime?.getTime()}` : "";
}

/** When a file was last written. Deno gives `ctime`, which no program can set back, only in whole seconds. */
export function changedAt({ mtime, ctime }: Deno.FileInfo): number {
  return Math.max(mtime?.getTime() ?? Infinity, ctime?.getTime() ?? 0);
}

/** The signature, once any further change is sure to alter it. */
export function settledSignature(info: Deno.FileInfo | undefined): string | undefined {
  return info && Date.now() - changedAt(info) > SETTLED_MS ? signatureOf(info) : undefined;
}
