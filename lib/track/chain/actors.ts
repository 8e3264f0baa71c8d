// Who has been editing since the last snapshot. It follows from the turns that are open, and never from the content.

import type { Actor, Chain, FileHistory } from "../../store/formats/chain.ts";
import type { Writer } from "../../store/formats/corrected_lines.ts";
import { hasAgentWork, isAgentActor } from "../lines/file_history.ts";

/** Work that a commit left behind does not count, or one stray file would make every later task rework. */
export function hasFirstVersion({ tracks }: Chain): boolean {
  return tracks.some((file) => file.carried === undefined && hasAgentWork(file));
}

/** Returns who edited a given file. It looks at the chain once, so edits that are added later do not sway it. */
export function currentEditor(chain: Chain): (file: FileHistory) => Actor {
  if (chain.fixing) return () => "auto_fix";
  const turns = chain.sessions.flatMap(({ turn }) => turn ?? []);
  const reviewStarted = hasFirstVersion(chain);
  const hasBackgroundTask = chain.sessions.some(({ background }) => background);
  return (file) => {
    // The step of the partial commit that left agent work in this file uncommitted, if one did.
    const carriedAt = hasAgentWork(file) ? file.carried : undefined;
    const editors = new Set<Actor>();
    for (const turn of turns) {
      const reworksCarried = turn.actor === "agent" && carriedAt !== undefined && turn.step >= carriedAt;
      // Another session has finished a turn since an overtaken one began, so its session may have died.
      if (turn.state === "overtaken") editors.add("unknown");
      else editors.add(reworksCarried ? "directed" : turn.actor);
    }
    if (editors.size > 1) return "unknown";
    const [editor] = editors;
    if (editor) return editor;

    // No turn is open, so it was a person, unless an agent's background task is still running.
    if (hasBackgroundTask) return "unknown";
    return reviewStarted || carriedAt !== undefined ? "hand_edit" : "before";
  };
}

/** The agent that is editing, if one surely is. Of two at once, it names only what they have in common. */
export function currentWriter({ sessions }: Chain): Writer | undefined {
  const live = sessions.filter(({ turn }) => turn && turn.state !== "overtaken");
  if (live.length === 0 || !live.every(({ turn }) => turn && isAgentActor(turn.actor))) return undefined;
  const common = (values: (string | undefined)[]) => new Set(values).size === 1 ? values[0] ?? null : null;
  return { agent: common(live.map(({ agent }) => agent)), model: common(live.map(({ model }) => model)) };
}
