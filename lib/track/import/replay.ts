// Replays an agent's edits of one file, from the text before a commit, to get the text after each turn.

import type { FileEdit } from "../../agent/past/session_events.ts";
import { type FileText, patched, unpatched } from "./file_edits.ts";
import type { Turn } from "./turns.ts";

/** Each failure to fit an edit goes back through those after it, so this bounds the work on one file. */
const EDITS_UNDONE = 50;

export interface ReplayedEdit {
  turn: Turn;
  read(): FileEdit;
}

export interface ReplayedText {
  turn: Turn;
  /** True for what the turn found, where that is not what the previous one left. Nobody saw who changed it. */
  isBeforeTurn: boolean;
  text: FileText;
}

/** Hands over the texts in order, and returns how many edits fit nowhere. Their lines come in with the commit. */
export function replay(
  edits: readonly ReplayedEdit[],
  { base, final }: { base: FileText; final: FileText },
  visit: (text: ReplayedText) => void,
): number {
  let text = base;
  /** `text` is what the agent had, and not its edits made to another version, as after a rebase. */
  let isExact = false;
  let open: { turn: Turn; start: FileText } | undefined;
  let leftOut = 0;
  const closeTurn = () => {
    if (open && text !== open.start) visit({ turn: open.turn, isBeforeTurn: false, text });
  };

  for (const [index, { turn, read }] of edits.entries()) {
    const edit = read();
    const seen = asSeen(edit);
    const followsOn: boolean = seen !== undefined && (isExact || seen.before === text || seen.before === base);
    const own: Step | undefined = followsOn ? seen : madeTo(text, edit);
    const step: Step | undefined = own ?? seen ?? overwriting(text, edit) ?? undoneFrom(final, edits.slice(index));
    if (!step) {
      leftOut++;
      continue;
    }
    // What changes between two edits of one turn is that turn's doing, through its shell.
    if (open?.turn !== turn) {
      closeTurn();
      if (step.before !== text) visit({ turn, isBeforeTurn: true, text: step.before });
      open = { turn, start: step.before };
    }
    isExact = step === seen || step.after === edit.after;
    text = step.after;
  }
  closeTurn();
  return leftOut;
}

interface Step {
  before: FileText;
  after: FileText;
}

/** Both texts as the agent had them, if the transcript shows that much. */
function asSeen(edit: FileEdit): Step | undefined {
  let { before, after } = edit;
  if (before !== undefined && after === undefined) after = patched(before, edit);
  if (before === undefined && typeof after === "string") before = unpatched(after, edit);
  return before === undefined || after === undefined ? undefined : { before, after };
}

function madeTo(text: FileText, edit: FileEdit): Step | undefined {
  const after = patched(text, edit);
  if (after === undefined) return undefined;
  // Hunks that were made for a whole new text may show its white space wrongly.
  const isSameText = typeof edit.after === "string" && edit.after.replace(/\s/g, "") === after.replace(/\s/g, "");
  return { before: text, after: isSameText ? edit.after ?? after : after };
}

function overwriting(text: FileText, { after }: FileEdit): Step | undefined {
  return after === undefined ? undefined : { before: text, after };
}

/** Finds the texts around the first of `edits` by taking them all out of the commit's text, the last one first. */
function undoneFrom(final: FileText, edits: readonly ReplayedEdit[]): Step | undefined {
  if (edits.length > EDITS_UNDONE) return undefined;
  let step: Step = { before: final, after: final };
  for (const [index, { read }] of [...edits.entries()].reverse()) {
    const edit = read();
    // The first edit's own change must be found, or what others did after it would count as the agent's.
    const before = index > 0 && edit.before !== undefined ? edit.before : unpatched(step.before, edit);
    if (before === undefined) return undefined;
    step = { before, after: step.before };
  }
  return step;
}
