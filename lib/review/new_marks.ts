// Says which files a change hides from reviewers by marks of its own, for a command that opens no review.

import { normalisePath } from "../config/glob.ts";
import type { ObjectStore } from "../git/object_store.ts";
import { generatedWarnings } from "../snapshot/generated.ts";
import { generatedIn } from "../snapshot/generated_in_change.ts";
import type { Observation } from "../snapshot/observe.ts";
import { readStandards } from "./rule_documents.ts";

export async function newMarkWarnings(objects: ObjectStore, observation: Observation): Promise<string[]> {
  const generated = await generatedIn(objects, observation);
  if (generated.markedByChange.length === 0) return [];
  // Rules are reviewed whatever marks them.
  const { live, config } = observation;
  const { instructionPaths } = readStandards(objects.repository.root, config, live.content.map(({ path }) => path));
  const prompts = config.values.reviewers.map(({ prompt }) => normalisePath(prompt));
  const rules = new Set([...config.values.rule_files, ...instructionPaths, ...prompts]);
  return generatedWarnings({
    ...generated,
    markedByChange: generated.markedByChange.filter((path) => !rules.has(path)),
  });
}
