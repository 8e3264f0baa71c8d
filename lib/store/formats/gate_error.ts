// The format of the note that a gate's last run in a worktree gave no verdict.

import * as v from "valibot";

export const GateErrorSchema = v.object({ schema: v.literal(1), id: v.string(), reason: v.string() });
export type GateError = v.InferOutput<typeof GateErrorSchema>;
