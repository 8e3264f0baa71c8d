// The little that tracking takes from the repository's config: which files are generated, and the default branch.

import { parse } from "jsonc-parser";
import * as v from "valibot";
import { isFile } from "../../disk.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { generatedFiles } from "../../snapshot/generated.ts";
import type { FileHistory } from "../../store/formats/chain.ts";
import { versionsOf } from "../lines/file_history.ts";

const TrackingConfig = v.fallback(
  v.object({ generated: v.optional(v.array(v.string()), []), default_branch: v.optional(v.string()) }),
  { generated: [] },
);

/** A hook cannot afford to load and check the whole config. A broken one says nothing, and `review` reports it. */
export function trackingConfig(root: string): v.InferOutput<typeof TrackingConfig> {
  const path = `${root}/rereview.jsonc`;
  return v.parse(TrackingConfig, isFile(path) && parse(Deno.readTextFileSync(path), [], { allowTrailingComma: true }));
}

/** The files that a program wrote. Their lines are neither an agent's nor a correction. */
export async function generatedPaths(
  store: ObjectStore,
  { base, histories }: { base: string | null; histories: readonly FileHistory[] },
): Promise<ReadonlySet<string>> {
  // A review trusts only a header that the base has. Here no verdict is at stake, so a new file's own counts too.
  const changes = histories.map((file) => {
    const to = versionsOf(file).findLast(Boolean) ?? null;
    return { path: file.path, from: to, to };
  });
  const { generated: globs } = trackingConfig(store.repository.root);
  return (await generatedFiles(store, { base, changes }, { globs })).paths;
}
