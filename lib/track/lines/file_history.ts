import { sameVersion, type Version } from "../../git/version.ts";
import type { Actor, FileHistory } from "../../store/formats/chain.ts";

export function versionsOf({ base, edits }: FileHistory): (Version | null)[] {
  return [base, ...edits.map(({ to }) => to)];
}

export function latest({ base, edits }: FileHistory): Version | null {
  return edits.length > 0 ? edits.at(-1)!.to : base;
}

export function isUncommitted(track: FileHistory): boolean {
  return !sameVersion(track.base, latest(track));
}

export function isAgents(actor: Actor): boolean {
  return actor === "agent" || actor === "directed";
}

export function hasAgentWork({ edits }: FileHistory): boolean {
  return edits.some(({ actor }) => isAgents(actor));
}

export function withoutIdleEdits(track: FileHistory): FileHistory {
  const versions = versionsOf(track);
  return { ...track, edits: track.edits.filter(({ to }, position) => !sameVersion(to, versions[position])) };
}

export function byTrackPath(tracks: readonly FileHistory[]): Map<string, FileHistory> {
  return new Map(tracks.map((track) => [track.path, track]));
}
