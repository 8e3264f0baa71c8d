// Finds the default branch, and what the current branch should be measured against, from local refs alone.

import { listRefs, type Ref, resolveCommit } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";

const USUAL_NAMES = ["main", "master", "trunk", "develop"];

export interface BranchTip {
  /** As it is typed: `main`, `origin/main`. */
  name: string;
  oid: string;
}

/** What the current branch is measured against. */
export interface Reference {
  source: "default-branch" | "upstream";
  name: string;
  /** The branch's tip in each place that has it; any of them may be behind. */
  tips: string[];
  /** The same tips, with their names. */
  places: BranchTip[];
}

export interface Branches {
  /** The default branch's name, when it is known, even if this clone lacks it. */
  defaultName: string | undefined;
  remote: string | undefined;
  /** Undefined on a default branch with no upstream, and where there is no default branch. */
  reference: Reference | undefined;
  /** The tip of the current branch's upstream. */
  upstreamTip(): Promise<string | null>;
  hasOtherBranches: boolean;
}

export interface BranchHints {
  settings: ReadonlyMap<string, string>;
  /** From the config, or from a CI system's pull-request variables. */
  declared: string | undefined;
}

export async function findBranches(repository: Repository, { settings, declared }: BranchHints): Promise<Branches> {
  const remotes = remotesIn(settings);
  // Other remotes, such as a deployment target, may hold a feature under the default branch's name.
  const trusted = ["origin", "upstream"];
  if (!remotes.includes("origin")) trusted.push(...remotes.slice(0, 1));
  const remotePrefixes = trusted.map((remote) => `refs/remotes/${remote}/`);
  const prefixes = [...remotePrefixes, "refs/heads/"];

  const declaredName = declared ? withoutRemote(declared) : undefined;
  const guesses = declaredName === undefined
    ? [...USUAL_NAMES, settings.get("init.defaultbranch") ?? "main"]
    : [declaredName];
  const remotePatterns = remotePrefixes.flatMap((prefix) => ["HEAD", ...guesses].map((name) => prefix + name));
  const refs = await readRefs(repository, [...remotePatterns, "refs/heads/"]);
  const announced = prefixes.map((prefix) => refs.get(`${prefix}HEAD`)?.target.slice(prefix.length)).find(Boolean);
  const [guessed] = prefixes.flatMap((prefix) => guesses.filter((name) => refs.has(prefix + name)));
  const defaultName = declaredName ?? announced ?? guessed;

  const ownName = `refs/heads/${repository.branch}`;
  const upstream = refs.get(ownName)?.upstream;
  const upstreamTip = async (): Promise<string | null> => {
    if (!upstream) return null;
    return refs.get(upstream)?.oid ?? await resolveCommit(repository, upstream);
  };

  const onDefault = repository.branch === defaultName;
  const defaultRefs = prefixes.flatMap((prefix) => refs.get(prefix + defaultName) ?? []);
  const others = defaultRefs.filter(({ name }) => name !== ownName);
  // On the default branch, or with none to be found, the change is whatever has not been pushed.
  const pushedTip = onDefault || defaultRefs.length === 0 ? await upstreamTip() : null;
  let reference: Reference | undefined;
  if (upstream && pushedTip) {
    const name = shortName(upstream);
    reference = { source: "upstream", name, tips: [pushedTip], places: [{ name, oid: pushedTip }] };
  } else if (others[0]) {
    const source = onDefault ? "upstream" : "default-branch";
    const places = others.map(({ name, oid }) => ({ name: shortName(name), oid }));
    reference = { source, name: shortName(others[0].name), tips: others.map(({ oid }) => oid), places };
  }
  return {
    defaultName,
    remote: trusted.find((remote) => remotes.includes(remote)),
    reference,
    upstreamTip,
    hasOtherBranches: [...refs.keys()].some((name) => name.startsWith("refs/heads/") && name !== ownName),
  };
}

export function remotesIn(settings: ReadonlyMap<string, string>): string[] {
  return [...settings.keys()].flatMap((key) => /^remote\.(.*)\.url$/.exec(key)?.[1] ?? []);
}

/** By name. The target of a symbolic ref is included, though no pattern may match it. */
async function readRefs(repository: Repository, patterns: readonly string[]): Promise<Map<string, Ref>> {
  const refs = new Map<string, Ref>();
  for (const ref of await listRefs(repository, patterns)) {
    refs.set(ref.name, ref);
    if (ref.target) refs.set(ref.target, { ...ref, name: ref.target, target: "" });
  }
  return refs;
}

function withoutRemote(name: string): string {
  return shortName(name).replace(/^(origin|upstream)\//, "");
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, "");
}
