// `accept init`: reads the charter, the profile, the config and the baseline, and freezes them as an acceptance's terms.

import { loadConfig } from "../config/load.ts";
import { digestText } from "../digest.ts";
import { exists, isFile, pathInside, realPath } from "../disk.ts";
import type { EvidenceStore } from "../evidence/evidence_store.ts";
import { Failure } from "../failure.ts";
import { fullRefName, isAncestor } from "../git/history.ts";
import type { Repository } from "../git/repository.ts";
import { lookUpInTree } from "../git/tree_lookup.ts";
import { LIMITS } from "../limits.ts";
import { formatJson, readText } from "../store/files.ts";
import type { Profile, Terms } from "../store/formats/acceptance.ts";
import { Redactor } from "../store/redaction.ts";
import type { Base } from "../snapshot/base.ts";
import type { LiveChange } from "../snapshot/live_change.ts";
import { type ChangeRequest, observe } from "../snapshot/observe.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { chooseFrom } from "../wording.ts";
import { parseCharter } from "./charter/parse_charter.ts";
import { currentAcceptance, isOwnBranch, moveHere } from "./current_acceptance.ts";
import { AcceptanceStore } from "./verdict/acceptance_store.ts";

export interface TermsRequest extends ChangeRequest {
  /** Absolute. */
  charter: string;
  profile: Profile;
  allowDegraded: boolean;
  /** An amendment keeps the baseline of these, unless it names another. */
  frozen?: Terms;
}

export interface ReadTerms {
  terms: Terms;
  maxRounds: number;
  live: LiveChange;
  warnings: string[];
}

/** Reads the charter, the config and the baseline as they are now. */
export async function readTerms(
  workspace: Workspace,
  request: TermsRequest,
): Promise<ReadTerms> {
  const { repository } = workspace;
  const { root } = repository;
  const { profile } = request;
  const typed = readText(request.charter, {
    what: "charter",
    hint: "Get a template with: rereview accept init",
    maxBytes: LIMITS.charterBytes,
  });
  const text = new Redactor(repository.programEnv).text(typed.replace(/\r\n?/g, "\n"));
  const path = pathInside(root, realPath(request.charter) ?? "");
  const { live, config } = await observe(workspace, request, {
    loop: request.base ? undefined : workspace.loops.readLoop(),
  });
  const gates = config.values.gates.map(({ id }) => id);
  const { warnings, ...charter } = parseCharter(text, {
    name: path ?? request.charter,
    gates,
    isThere: (path) => !!path && !path.includes("\0") && exists(`${root}/${path}`),
  });
  const lacking = profile.required_gates.find((id) => !gates.includes(id));
  if (lacking) {
    throw new Failure(
      "usage",
      `The profile ${profile.id} requires the gate "${lacking}", and the config has no such gate`,
      chooseFrom(lacking, gates),
    );
  }

  const { baseline, follows } = request.frozen && !request.base
    ? request.frozen
    : { baseline: live.base.commit, follows: await branchesToFollow(repository, live.base) };
  const file = path === undefined ? null : await charterFile(workspace, { path, live, baseline });
  const terms: Terms = {
    ...charter,
    allows_degraded: charter.allows_degraded || request.allowDegraded,
    text,
    digest: await digestText(text),
    source: request.charter,
    file,
    profile,
    baseline,
    follows,
    config: formatJson(config.effective),
    config_hash: config.hash,
    local_override: config.provenance.local_override_applied,
  };
  return {
    terms,
    live,
    maxRounds: config.values.review.max_rounds,
    warnings: [...warnings, ...config.warnings, ...live.base.warnings],
  };
}

async function branchesToFollow(repository: Repository, { source, ref, commit, pin }: Base): Promise<Terms["follows"]> {
  if (source !== "requested" || !ref || !commit) return undefined;
  const name = await fullRefName(repository, `refs/heads/${ref}`) ?? await fullRefName(repository, ref) ?? "";
  const isOtherBranch = /^refs\/(heads|remotes)\//.test(name) && name !== `refs/heads/${repository.branch}`;
  return {
    // A base that reaches back into the default branch makes those commits part of the work.
    default_branch: pin.fork !== null && await isAncestor(repository, pin.fork, commit),
    ref: isOtherBranch ? name : null,
  };
}

async function charterFile(
  { repository }: Workspace,
  { path, live, baseline }: { path: string; live: LiveChange; baseline: string | null },
): Promise<Terms["file"]> {
  const versionIn = async (commit: string | null) => (await lookUpInTree(repository, commit, [path])).get(path) ?? null;
  const state = live.paths.get(path);
  return {
    path,
    frozen: state ? state.disk : await versionIn(repository.head),
    in_baseline: await versionIn(baseline),
  };
}

export function isSameTerms(a: Terms, b: Terms): boolean {
  const readOut = ({ criteria, scope }: Terms) => formatJson({ criteria, scope });
  return isFromSameInputs(a, b) && readOut(a) === readOut(b);
}

/** Another release may have read other criteria out of the same text. */
function isFromSameInputs(a: Terms, b: Terms): boolean {
  const inputs = ({ digest, profile, baseline, config_hash, allows_degraded }: Terms) =>
    formatJson({ digest, profile, baseline, config_hash, allows_degraded });
  return inputs(a) === inputs(b);
}

/** Starts an acceptance. One that has not passed is never replaced, or that would reset its rounds. */
export async function freeze(evidence: EvidenceStore, { terms, maxRounds, live }: ReadTerms): Promise<AcceptanceStore> {
  const { repository } = evidence.workspace;
  const running = await currentAcceptance(evidence, live);
  if (running && isFromSameInputs(running.terms, terms)) {
    await moveHere(running);
    running.save();
    return running;
  }
  const isOnThisBranch = running &&
    (await isOwnBranch(running.state, repository) || running.state.branch === repository.branch);
  if (running && isOnThisBranch && !mayBeFollowedBy(running, terms)) {
    throw new Failure(
      "usage",
      `The charter "${running.terms.title}" is already frozen on this branch`,
      "Propose a change with: rereview accept amend --reason WHY",
    );
  }
  const acceptance = new AcceptanceStore(evidence, {
    schema: 2,
    id: `${new Date().toISOString().replace(/\D/g, "")}-${crypto.randomUUID().slice(0, 8)}`,
    worktree: evidence.worktree,
    branch: null,
    head: null,
    work: live.content.filter(({ path }) => path !== terms.file?.path),
    own_branches: [],
    revisions: [terms],
    proposals: [],
    max_rounds: maxRounds,
    extended_at: 0,
    rounds: [],
    evidence_seen: 0,
    before_repair: null,
    fixing: false,
    verdicts: 0,
    history: [],
  });
  await moveHere(acceptance);
  acceptance.note("frozen", `${terms.title}, with ${terms.criteria.length} criteria and ${maxRounds} rounds`);
  acceptance.save();
  return acceptance;
}

/** After a PASS, another charter or another baseline is new work. */
function mayBeFollowedBy(running: AcceptanceStore, { digest, baseline }: Terms): boolean {
  const hasPassed = running.verdicts()[0]?.verdict === "PASS";
  return hasPassed && (running.terms.digest !== digest || running.terms.baseline !== baseline);
}

/** A warning for each frozen thing that the worktree has another version of. */
export async function driftFrom({ terms, workspace: { repository } }: AcceptanceStore): Promise<string[]> {
  const amend = 'The frozen one stands, unless you run "rereview accept amend --reason WHY"';
  const warnings: string[] = [];
  // Reading a pipe again would wait for ever.
  const typed = isFile(terms.source) ? await Deno.readTextFile(terms.source).catch(() => undefined) : undefined;
  const text = typed?.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  if (text !== undefined && new Redactor(repository.programEnv).text(text) !== terms.text) {
    warnings.push(`The charter's file has been edited. ${amend}`);
  }
  const config = await loadConfig(repository.root).catch(() => undefined);
  if (config?.hash !== terms.config_hash) {
    warnings.push(`The repository's gate config differs from the frozen one. ${amend}`);
  }
  return warnings;
}
