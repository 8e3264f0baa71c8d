// Says what blobs hold, and gives text that git would not compare (UTF-16, a stray zero byte, a file in LFS) a second
// blob with the same lines in UTF-8. Diffs, line checks and findings all use that one, so their line numbers agree.

import { sha256Hex } from "../digest.ts";
import { inspectPath } from "../disk.ts";
import { LIMITS } from "../limits.ts";
import { visitBlobStarts } from "./blob_starts.ts";
import { type Encoding, encodingOf, needsDecoding, SAMPLE_BYTES, toComparableText } from "./encoded_text.ts";
import { hasBinaryName } from "./file_types.ts";
import { lfsObjectPath, lfsObjectsFolder, type LfsPointer, parseLfsPointer } from "./lfs.ts";
import type { ObjectStore } from "./object_store.ts";
import { type Change, isBlob, type Version } from "./version.ts";

export type Content =
  | { kind: "text" }
  /** Text whose lines are in the blob `oid`. */
  | { kind: "converted"; oid: string; encoding: Encoding; inLfs: boolean }
  | { kind: "binary"; isScript: boolean }
  | { kind: "too-large" | "missing"; inLfs: boolean };

const TEXT: Content = { kind: "text" };

/** For each blob, the reading that answers for it. */
type Readings = Map<string, Promise<Map<string, Content>>>;

/** Several gates and the review ask about the same blobs, often at once. */
const readingsByStore = new WeakMap<ObjectStore, { removals: number; readings: Readings }>();

/** Pruning between two rounds removes the converted blobs, so what was read before it is forgotten. */
function readingsOf(store: ObjectStore): Readings {
  const earlier = readingsByStore.get(store);
  const readings: Readings = earlier?.removals === store.removals ? earlier.readings : new Map();
  readingsByStore.set(store, { removals: store.removals, readings });
  return readings;
}

export class BlobContents {
  private constructor(private readonly byOid: ReadonlyMap<string, Content>) {}

  /** Of both sides of each change. */
  static ofChanges(store: ObjectStore, changes: readonly Change[]): Promise<BlobContents> {
    return BlobContents.of(store, changes.flatMap(({ from, to }) => [from, to]), changes);
  }

  /** `changes` gives the versions their paths. Until an LFS file is added, its content is only at its path. */
  static async of(
    store: ObjectStore,
    versions: readonly (Version | null)[],
    changes: readonly Change[],
  ): Promise<BlobContents> {
    const known = readingsOf(store);
    const oids = [...new Set(versions.filter(isBlob).map(({ oid }) => oid))];
    const unknown = oids.filter((oid) => !known.has(oid));
    const paths = pathsByOid(changes);
    const reading = readContents(store, unknown, paths);
    for (const oid of unknown) known.set(oid, reading);

    const pending = oids.map((oid) => ({ oid, answers: known.get(oid) }));
    const byOid = new Map<string, Content>();
    await Promise.all([reading, ...new Set(pending.map(({ answers }) => answers))]);
    for (const { oid, answers } of pending) {
      const content = (await answers)?.get(oid) ?? { kind: "missing", inLfs: false };
      byOid.set(oid, content);
      if (content.kind !== "missing") continue;
      // A later caller may know another path to look at.
      known.delete(oid);
      if (paths.get(oid)?.every(hasBinaryName)) byOid.set(oid, { kind: "binary", isScript: false });
    }
    return new BlobContents(byOid);
  }

  /** Undefined for what is no blob. */
  get(version: Version | null | undefined): Content | undefined {
    return isBlob(version) ? this.byOid.get(version.oid) : undefined;
  }

  /** The version to compare in its place. A pointer never stands in for text that is not at hand. */
  comparable<V extends Version | null>(version: V): V {
    const content = this.get(version);
    if (content?.kind === "converted") return { ...version, oid: content.oid };
    return lacksLfsText(content) ? { ...version, fingerprint: "not at hand" } : version;
  }

  comparableChange({ path, from, to }: Change): Change {
    return { path, from: this.comparable(from), to: this.comparable(to) };
  }
}

export function lacksLfsText(content: Content | undefined): boolean {
  return (content?.kind === "missing" || content?.kind === "too-large") && content.inLfs;
}

function pathsByOid(changes: readonly Change[]): Map<string, string[]> {
  const paths = new Map<string, string[]>();
  for (const { path, from, to } of changes) {
    for (const { oid } of [from, to].filter(isBlob)) {
      const others = paths.get(oid);
      if (others) others.push(path);
      else paths.set(oid, [path]);
    }
  }
  return paths;
}

/** A blob that git lacks gets no answer. */
async function readContents(
  store: ObjectStore,
  oids: readonly string[],
  paths: ReadonlyMap<string, readonly string[]>,
): Promise<Map<string, Content>> {
  const contents = new Map<string, Content>();
  const small: string[] = [];
  for (const [oid, size] of await store.sizes(oids)) {
    if (size <= LIMITS.storedFileBytes) small.push(oid);
    else contents.set(oid, { kind: "too-large", inLfs: false });
  }

  const pointers = new Map<string, LfsPointer>();
  const encodings = new Map<string, Encoding>();
  const visit = (oid: string, start: Uint8Array) => {
    const pointer = parseLfsPointer(start);
    const encoding = needsDecoding(start) && encodingOf(start);
    if (pointer) pointers.set(oid, pointer);
    else if (encoding) encodings.set(oid, encoding);
    else contents.set(oid, start.includes(0) ? binaryContent(start) : TEXT);
  };
  await visitBlobStarts(store, small, { length: SAMPLE_BYTES, visit });

  const blobs = await store.readBlobs([...encodings.keys()]);
  const conversions = [...encodings].map(([oid, encoding]) => ({ oid, encoding, inLfs: false, bytes: blobs.get(oid) }));
  const lfsFolder = pointers.size > 0 ? await lfsObjectsFolder(store.repository) : "";
  for (const [oid, pointer] of pointers) {
    const onDisk = (paths.get(oid) ?? []).map((path) => `${store.repository.root}/${path}`);
    const found = await readLfsContent(pointer, [lfsObjectPath(lfsFolder, pointer), ...onDisk]);
    if ("kind" in found) contents.set(oid, found);
    else conversions.push({ oid, inLfs: true, ...found });
  }

  const readable = conversions.flatMap(({ bytes, ...rest }) => bytes ? [{ bytes, ...rest }] : []);
  const written = await store.writeBlobs(readable.map(({ bytes, encoding }) => toComparableText(bytes, encoding)));
  for (const [position, { oid, encoding, inLfs }] of readable.entries()) {
    const textOid = written[position];
    if (textOid === undefined) throw new Error(`git gave no id for the text of ${oid}`);
    contents.set(oid, { kind: "converted", oid: textOid, encoding, inLfs });
  }
  return contents;
}

function binaryContent(start: Uint8Array): Content {
  return { kind: "binary", isScript: new TextDecoder().decode(start.subarray(0, 2)) === "#!" };
}

/** From the first of `files` that holds it. Only text is read whole, since an LFS file can be of any size. */
async function readLfsContent(
  { sha256, size }: LfsPointer,
  files: readonly string[],
): Promise<Content | { bytes: Uint8Array; encoding: Encoding }> {
  for (const path of files) {
    const info = inspectPath(path);
    const start = info?.isFile && info.size === size ? readStart(path) : undefined;
    if (!start) continue;
    const encoding = encodingOf(start);
    if (!encoding) return binaryContent(start);
    if (size > LIMITS.storedFileBytes) return { kind: "too-large", inLfs: true };
    const bytes = await Deno.readFile(path);
    if (await sha256Hex(bytes) === sha256) return { bytes, encoding };
  }
  return { kind: "missing", inLfs: true };
}

function readStart(path: string): Uint8Array | undefined {
  try {
    using file = Deno.openSync(path);
    const start = new Uint8Array(SAMPLE_BYTES);
    return start.subarray(0, file.readSync(start) ?? 0);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.PermissionDenied) return undefined;
    throw error;
  }
}
