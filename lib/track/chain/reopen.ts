// Opens the latest record again after an amend or a reset, so that the next commit replaces it.

import type { Chain, Edit } from "../../store/formats/chain.ts";
import { historiesByPath } from "../lines/file_history.ts";

/** Puts the record's history back in front of the chain's. What was edited after its commit is then review. */
export function reopenLastRecord(chain: Chain): void {
  const { last } = chain;
  if (last?.commit !== chain.head || chain.base !== chain.head) return;
  // The agent's edits are rework from the first prompt after the commit, or at once if it was already reworking.
  const wasDirected = last.tracks.some(({ edits }) => edits.some(({ actor }) => actor === "directed"));
  const nextPrompt = chain.prompts.find(({ step }) => step >= last.step);
  const directedFrom = wasDirected ? last.step : nextPrompt?.step ?? Infinity;
  for (const { turn } of chain.sessions) {
    if (turn?.actor === "agent" && turn.step >= directedFrom) turn.actor = "directed";
  }
  const asReview = (edit: Edit): Edit => {
    if (edit.actor === "before" && edit.step > last.step) return { ...edit, actor: "hand_edit" };
    if (edit.actor === "agent" && edit.step > directedFrom) return { ...edit, actor: "directed" };
    return edit;
  };

  const files = historiesByPath(last.tracks);
  for (const { path, base, edits } of chain.tracks) {
    const recorded = files.get(path) ?? { base, edits: [] };
    files.set(path, { path, base: recorded.base, edits: [...recorded.edits, ...edits.map(asReview)] });
  }
  // The commit is undone, so no file counts as carried past it.
  chain.tracks = [...files.values()].map(({ path, base, edits }) => ({ path, base, edits }));
  chain.base = last.base;
  chain.reopened = last.record;
  chain.last = null;
}
