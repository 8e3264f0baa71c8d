// Reads one of tracking's JSON files, and tells damage, which the caller can repair, from what it must leave alone.

import { basename, dirname } from "pathe";
import type * as v from "valibot";
import { isFile } from "../disk.ts";
import { Failure, reasonOf } from "../failure.ts";
import { NewerFormat, readRecord } from "../store/files.ts";

/** `damage` names the file and the fault. */
export type ValueOrDamage<T> = { value: T } | { damage: string };

/** A missing file counts as damage. One from a later release, or one that may not be opened, is sound, and throws. */
export function readOrFindDamage<S extends v.GenericSchema>(
  path: string,
  schema: S,
  what: string,
): ValueOrDamage<v.InferOutput<S>> {
  try {
    return { value: readRecord(path, schema, { what, kind: "broken", hint: "Check its permissions" }) };
  } catch (error) {
    if (!(error instanceof Failure) || error instanceof NewerFormat || isRefused(path)) throw error;
    return { damage: error.message };
  }
}

function isRefused(path: string): boolean {
  try {
    Deno.openSync(path).close();
    return false;
  } catch (error) {
    return isFile(path) || error instanceof Deno.errors.PermissionDenied;
  }
}

/** Renames a damaged file or folder to a name that nothing reads, and returns its new path. */
export function setAside(path: string): string {
  const kept = `${dirname(path)}/.damaged-${Date.now()}-${basename(path)}`;
  try {
    Deno.renameSync(path, kept);
  } catch (error) {
    throw new Failure("broken", `${path} is damaged, and cannot be set aside: ${reasonOf(error)}`, "Remove it");
  }
  return kept;
}
