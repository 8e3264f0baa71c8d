import { sameVersion, type Version } from "../../git/version.ts";
import type { Actor, Track } from "../../store/formats/chain.ts";

export function versionsOf({ base, edits }: Track): (Version | null)[] {
  return [base, ...edits.map(({ to }) => to)];
}

export function latest({ base, edits }: Track): Version | null {
  return edits.length > 0 ? edits.at(-1)!.to : base;
}

export function isUncommitted(track: Track): boolean {
  return !sameVersion(track.base, latest(track));
}

export function isAgents(actor: Actor): boolean {
  return actor === "agent" || actor === "directed";
}

export function hasAgentWork({ edits }: Track): boolean {
  return edits.some(({ actor }) => isAgents(actor));
}

export function withoutIdleEdits(track: Track): Track {
  const versions = versionsOf(track);
  return { ...track, edits: track.edits.filter(({ to }, position) => !sameVersion(to, versions[position])) };
}

export function byTrackPath(tracks: readonly Track[]): Map<string, Track> {
  return new Map(tracks.map((track) => [track.path, track]));
}
