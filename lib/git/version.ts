// The values that name content: a path's mode and object id, and a change from one such version to another.

/** One version of a path, as a commit would hold it. */
export interface Version {
  mode: string;
  oid: string;
  /** Stands in for content that `oid` cannot name: a dirty nested repository, or a path that cannot be read. */
  fingerprint?: string;
}

/** A path and two of its versions. Null means that the path is absent. */
export interface Change {
  path: string;
  from: Version | null;
  to: Version | null;
}

export const MODE = {
  absent: "000000",
  file: "100644",
  executable: "100755",
  symlink: "120000",
  gitlink: "160000",
} as const;

export function versionOf(mode: string, oid: string): Version | null {
  return mode === MODE.absent ? null : { mode, oid };
}

export function sameVersion(a: Version | null | undefined, b: Version | null | undefined): boolean {
  return a?.oid === b?.oid && a?.mode === b?.mode && a?.fingerprint === b?.fingerprint;
}

/** True for a file or symlink whose content has an object id. */
export function isBlob(version: Version | null | undefined): version is Version {
  return !!version && version.mode !== MODE.gitlink && version.fingerprint === undefined;
}

/** The ids of the blobs on either side of these changes. */
export function blobIdsOf(changes: readonly Change[]): string[] {
  return changes.flatMap(({ from, to }) => [from, to].filter(isBlob).map(({ oid }) => oid));
}

export function isRegularFile(version: Version | null | undefined): boolean {
  return version?.mode === MODE.file || version?.mode === MODE.executable;
}

/** True for the placeholder of a path that could not be read. */
export function isUnreadable(version: Version | null | undefined): boolean {
  return version?.fingerprint?.startsWith("unreadable") ?? false;
}

/** Git knows this tree even where no repository stores it. */
export function emptyTreeOid(objectFormat: string): string {
  if (objectFormat === "sha256") return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";
  return "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
}

export function zeroOid(objectFormat: string): string {
  return "0".repeat(objectFormat === "sha256" ? 64 : 40);
}

export function byPath(a: { path: string }, b: { path: string }): number {
  if (a.path === b.path) return 0;
  return a.path < b.path ? -1 : 1;
}
