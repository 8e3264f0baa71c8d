// Small state files that change, and whose loss could hide work from review: a loop's base, a spec, a frozen charter.
// Each is written twice, so that damage to one copy loses nothing.

import type * as v from "valibot";
import { exists } from "../disk.ts";
import { Failure } from "../failure.ts";
import { NewerFormat, readRecord, writeAtomically, writeDurably } from "./files.ts";

const MIRROR_SUFFIX = ".mirror";

export type MirroredRead<T> =
  | { found: "value"; value: T }
  | { found: "nothing" }
  /** Neither copy can be read. `problem` names the file and the fault. */
  | { found: "damage"; problem: string };

/** The main file, then its mirror. */
export function copiesOf(path: string): string[] {
  return [path, path + MIRROR_SUFFIX];
}

/** The mirror goes first, so a kill between the two writes leaves the main file in force. */
export function writeMirrored(path: string, text: string, { durable = false } = {}): void {
  const write = durable ? writeDurably : writeAtomically;
  write(path + MIRROR_SUFFIX, text);
  write(path, text);
}

/** Writes nothing: the next `writeMirrored` replaces a damaged copy. A file from a later release is refused. */
export function readMirrored<S extends v.GenericSchema>(
  path: string,
  schema: S,
  what: string,
): MirroredRead<v.InferOutput<S>> {
  let problem: string | undefined;
  for (const copy of copiesOf(path).filter(exists)) {
    try {
      return { found: "value", value: readRecord(copy, schema, { what, kind: "broken", hint: "" }) };
    } catch (error) {
      if (!(error instanceof Failure) || error instanceof NewerFormat) throw error;
      problem ??= error.message;
    }
  }
  return problem === undefined ? { found: "nothing" } : { found: "damage", problem };
}
