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

export function isRegularFile(version: Version | null | undefined): boolean {
  return version?.mode === MODE.file || version?.mode === MODE.executable;
}

export function zeroOid(objectFormat: string): string {
  return "0".repeat(objectFormat === "sha256" ? 64 : 40);
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : a.path > b.path ? 1 : 0;
}
