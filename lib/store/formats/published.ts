// What `publish` writes for one change. It holds no source, no prompt and no local path.

import * as v from "valibot";
import { VerdictSchema } from "./acceptance.ts";
import { Count } from "./content.ts";
import { FactSchema } from "./evidence.ts";

export const PublishedEvidenceSchema = v.object({
  schema: v.literal(1),
  at: v.string(),
  /** Readings and rulings, each with its position in the publisher's evidence. */
  facts: v.array(v.object({ number: Count, fact: FactSchema })),
  verdicts: v.array(VerdictSchema),
});
export type PublishedEvidence = v.InferOutput<typeof PublishedEvidenceSchema>;
