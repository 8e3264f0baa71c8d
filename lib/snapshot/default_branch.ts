import { listRefs, type Ref, resolveCommit } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";

const USUAL_NAMES = ["main", "master", "trunk", "develop"];

/** What the current branch is measured against. */
export interface Reference {
  source: "default-branch" | "upstream";
  name: string;
  /** The branch's tip in each place that has it; any of them may be behind. */
  tips: string[];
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
  const remotes = [...settings.keys()].flatMap((key) => /^remote\.(.*)\.url$/.exec(key)?.[1] ?? []);
  // Other remotes, such as a deployment target, may hold a feature under the default branch's name.
  const trusted = ["origin", "upstream", ...remotes.includes("origin") ? [] : remotes.slice(0, 1)];
  const places = [...trusted.map((remote) => `refs/remotes/${remote}/`), "refs/heads/"];
  const withoutRemote = (name: string) => name.replace(/^(refs\/(heads|remotes)\/)?((origin|upstream)\/)?/, "");
  const guesses = declared ? [withoutRemote(declared)] : [...USUAL_NAMES, settings.get("init.defaultbranch") ?? "main"];
  const patterns = places.slice(0, -1).flatMap((place) => ["HEAD", ...guesses].map((name) => place + name));
  const refs = new Map<string, Ref>();
  for (const ref of await listRefs(repository, [...patterns, "refs/heads/"])) {
    refs.set(ref.name, ref);
    if (ref.target) refs.set(ref.target, { ...ref, name: ref.target, target: "" });
  }

  const announced = places.map((place) => refs.get(`${place}HEAD`)?.target.slice(place.length)).find(Boolean);
  const guessed = places.flatMap((place) => guesses.filter((name) => refs.has(place + name)))[0];
  const defaultName = declared ? guesses[0] : announced ?? guessed;
  const copies = places.flatMap((place) => refs.get(place + defaultName) ?? []);
  const ownName = `refs/heads/${repository.branch}`;
  const upstream = refs.get(ownName)?.upstream;
  const upstreamTip = async () =>
    upstream ? refs.get(upstream)?.oid ?? await resolveCommit(repository, upstream) : null;

  let reference: Reference | undefined;
  const others = copies.filter(({ name }) => name !== ownName);
  const tip = copies.length === 0 || repository.branch === defaultName ? await upstreamTip() : null;
  if (tip) reference = { source: "upstream", name: shortName(upstream!), tips: [tip] };
  else if (others[0]) {
    const source = repository.branch === defaultName ? "upstream" : "default-branch";
    reference = { source, name: shortName(others[0].name), tips: others.map(({ oid }) => oid) };
  }
  return {
    defaultName,
    remote: trusted.find((remote) => remotes.includes(remote)),
    reference,
    upstreamTip,
    hasOtherBranches: [...refs.keys()].some((name) => name.startsWith("refs/heads/") && name !== ownName),
  };
}

function shortName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, "");
}
