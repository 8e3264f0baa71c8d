// Shares verdicts as git notes, and reads those that others have shared.

import { parseAs } from "../agent/driver.ts";
import { canonicalJson } from "../digest.ts";
import { Failure } from "../failure.ts";
import { addNoteLine, readNoteLines } from "../git/notes.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { type Verdict, VerdictSchema } from "../store/formats/acceptance.ts";
import { count } from "../wording.ts";
import type { AcceptanceStore } from "./verdict/acceptance_store.ts";
import { contentId } from "./verdict/content.ts";
import { asItStandsNow } from "./verdict/withdrawal.ts";

/** Shares the latest verdict, whatever it is, so that a FAIL can also take a published PASS back. */
export async function publish(acceptance: AcceptanceStore): Promise<Verdict> {
  const [latest] = acceptance.verdicts();
  if (!latest) throw new Failure("broken", "There is no verdict to publish", "rereview accept review");
  const verdict = acceptance.addVerdict(await asItStandsNow(acceptance, latest));
  await addNoteLine(acceptance.workspace.repository, {
    key: `rereview content ${contentId(verdict.covers)}`,
    line: canonicalJson(verdict),
  });
  acceptance.note("published", `Verdict ${verdict.number}, ${verdict.verdict}`);
  acceptance.save();
  return verdict;
}

/** Of each acceptance, only the verdicts under the latest revision that was published. */
export async function publishedVerdicts({ objects }: Workspace): Promise<{ verdicts: Verdict[]; warnings: string[] }> {
  const lines = await readNoteLines(objects);
  const readable = lines.flatMap((line) => parseAs(VerdictSchema, line) ?? []);
  const verdicts = [...Map.groupBy(readable, ({ acceptance }) => acceptance).values()].flatMap((group) =>
    group.filter(({ charter }) => group.every((other) => other.charter.revision <= charter.revision))
  );
  const unreadable = lines.length - readable.length;
  if (unreadable === 0) return { verdicts, warnings: [] };
  return {
    verdicts,
    warnings: [`${count(unreadable, "note is", "notes are")} damaged or from a later release, and passed over`],
  };
}
