// A reply is about the snapshot that was sent, and is kept. This tells the user what they have changed meanwhile.

import type { LiveChange } from "../snapshot/live_change.ts";
import { changesSince } from "../snapshot/since.ts";
import { someOf } from "../wording.ts";
import type { ReviewContext } from "./context.ts";
import type { Commands } from "./outcome.ts";
import type { ReviewResult } from "./result.ts";

/** A success on content that has since moved on becomes `stale`. Any other result gets a warning. */
export async function withChangesSince(
  { workspace, live }: ReviewContext,
  result: ReviewResult,
  { now, commands }: { now: LiveChange; commands: Commands },
): Promise<ReviewResult> {
  if (now.id === live.id) return result;
  const { paths } = await changesSince(workspace.repository, { base: live.base.commit, content: live.content }, now);
  const which = someOf(paths, 20) || "the index";
  if (result.status !== "clean" && result.status !== "partial") {
    const warning = `Changed during the review, so the next one reads them: ${which}`;
    return { ...result, changed_since: paths, warnings: [...result.warnings, warning] };
  }
  return {
    ...result,
    status: "stale",
    reason: `What was reviewed has no blocking finding, but these have changed since: ${which}`,
    next: commands.review,
    changed_since: paths,
  };
}
