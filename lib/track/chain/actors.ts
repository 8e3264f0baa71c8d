// Who has been editing since the last snapshot. It follows from the turns that are open, and never from the content.

import type { Actor, Chain, FileHistory } from "../../store/formats/chain.ts";
import { hasAgentWork } from "../lines/file_history.ts";

/** Work that a commit left behind does not count, or one stray file would make every later task rework. */
export function hasFirstVersion({ tracks }: Chain): boolean {
  return tracks.some((track) => track.carried === undefined && hasAgentWork(track));
}

export function actorsNow(chain: Chain): (track: FileHistory) => Actor {
  if (chain.fixing) return () => "auto_fix";
  const turns = chain.sessions.flatMap(({ turn }) => turn ?? []);
  const inReview = hasFirstVersion(chain);
  const inBackground = chain.sessions.some(({ background }) => background);
  return (track) => {
    const isCarried = track.carried !== undefined && hasAgentWork(track);
    const actors = new Set(
      turns.map(({ actor, step, state }) =>
        state === "overtaken"
          ? "unknown"
          : actor === "agent" && isCarried && step >= track.carried!
          ? "directed"
          : actor
      ),
    );
    if (actors.size > 0) return actors.size === 1 ? [...actors][0]! : "unknown";
    return inBackground ? "unknown" : inReview || isCarried ? "hand_edit" : "before";
  };
}
