// Finds the generated files of a change, under the config that it is judged by.

import type { LoadedConfig } from "../config/load.ts";
import { parse } from "jsonc-parser";
import * as v from "valibot";
import { pathInside } from "../disk.ts";
import type { ObjectStore } from "../git/object_store.ts";
import { type GeneratedFiles, generatedFiles } from "./generated.ts";
import type { LiveChange } from "./live_change.ts";

const WithGlobs = v.object({ generated: v.array(v.string()) });

/** `ruleFiles` are reviewed whatever marks them, and so is the config. */
export async function generatedIn(
  objects: ObjectStore,
  { live, config }: { live: LiveChange; config: LoadedConfig },
  ruleFiles: readonly string[] = [],
): Promise<GeneratedFiles> {
  const globs = config.values.generated;
  const configPath = config.path && pathInside(objects.repository.root, config.path);
  const edit = globs.length > 0 ? live.content.find(({ path }) => path === configPath) : undefined;
  return await generatedFiles(objects, { base: live.base.commit, changes: live.content }, {
    globs,
    globsInBase: edit && await globsOfBlob(objects, edit.from?.oid),
    except: configPath ? [configPath, ...ruleFiles] : ruleFiles,
  });
}

/** A config that is missing or broken marks nothing, so all that the new one marks is put down to the change. */
async function globsOfBlob(objects: ObjectStore, oid: string | undefined): Promise<string[]> {
  const bytes = oid && (await objects.readBlobs([oid])).get(oid);
  const config: unknown = bytes && parse(new TextDecoder().decode(bytes), [], { allowTrailingComma: true });
  return v.is(WithGlobs, config) ? config.generated : [];
}
