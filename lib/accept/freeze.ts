import { loadConfig } from "../config/load.ts";
import { digestText } from "../digest.ts";
import { exists, isFile, pathInside, realPath } from "../disk.ts";
import { Failure } from "../failure.ts";
import { listTree } from "../git/history.ts";
import { LIMITS } from "../limits.ts";
import { formatJson, readText } from "../store/files.ts";
import type { Profile, Terms } from "../store/formats/acceptance.ts";
import { Redactor } from "../store/redaction.ts";
import { type ChangeRequest, observe } from "../snapshot/observe.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { chooseFrom } from "../wording.ts";
import { parseCharter } from "./charter/parse_charter.ts";
import { AcceptanceStore } from "./verdict/acceptance_store.ts";

export interface TermsRequest extends ChangeRequest {
  /** Absolute. */
  charter: string;
  profile: Profile;
  allowDegraded: boolean;
  /** An amendment keeps the baseline, unless it names another. */
  frozenBaseline?: string | null;
}

/** Reads the charter, the config and the baseline as they are now. */
export async function readTerms(
  workspace: Workspace,
  request: TermsRequest,
): Promise<{ terms: Terms; maxRounds: number; warnings: string[] }> {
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

  const baseline = request.base || request.frozenBaseline === undefined ? live.base.commit : request.frozenBaseline;
  const versionAt = async (commit: string | null) => (await listTree(repository, commit)).get(path!) ?? null;
  const file = path === undefined ? null : {
    path,
    frozen: live.paths.has(path) ? live.paths.get(path)!.disk : await versionAt(repository.head),
    in_baseline: await versionAt(baseline),
  };
  const terms: Terms = {
    ...charter,
    allows_degraded: charter.allows_degraded || request.allowDegraded,
    text,
    digest: await digestText(text),
    source: request.charter,
    file,
    profile,
    baseline,
    config: formatJson(config.effective),
    config_hash: config.hash,
  };
  return {
    terms,
    maxRounds: config.values.review.max_rounds,
    warnings: [...warnings, ...config.warnings, ...live.base.warnings],
  };
}

export function isSameTerms(a: Terms, b: Terms): boolean {
  return formatJson({ ...a, file: null, source: "" }) === formatJson({ ...b, file: null, source: "" });
}

/** Starts an acceptance. One that has not passed is never replaced, or that would reset its rounds. */
export async function freeze(
  workspace: Workspace,
  { terms, maxRounds }: { terms: Terms; maxRounds: number },
): Promise<AcceptanceStore> {
  const { branch, head } = workspace.repository;
  const running = await AcceptanceStore.current(workspace);
  if (running && isSameTerms(running.terms, terms)) return running;
  const isOver = running?.verdicts()[0]?.verdict === "PASS" &&
    (running.terms.digest !== terms.digest || running.terms.baseline !== terms.baseline);
  if (running && running.state.branch === branch && !isOver) {
    throw new Failure(
      "usage",
      `The charter "${running.terms.title}" is already frozen on this branch`,
      "Propose a change with: rereview accept amend --reason WHY",
    );
  }
  const id = `${new Date().toISOString().replace(/\D/g, "")}-${crypto.randomUUID().slice(0, 8)}`;
  const acceptance = new AcceptanceStore(workspace, {
    ...{ schema: 1, id, branch, head, revisions: [terms], proposals: [], max_rounds: maxRounds, extended_at: 0 },
    ...{ rounds: [], findings: [], before_repair: null, fixing: false, verdicts: 0, history: [] },
  });
  acceptance.note("frozen", `${terms.title}, with ${terms.criteria.length} criteria and ${maxRounds} rounds`);
  acceptance.save();
  return acceptance;
}

/** A warning for each frozen thing that the worktree has another version of. */
export async function driftFrom({ terms, workspace: { repository } }: AcceptanceStore): Promise<string[]> {
  const amend = 'The frozen one stands, unless you run "rereview accept amend --reason WHY"';
  const config = await loadConfig(repository.root).catch(() => undefined);
  // Reading a pipe again would wait for ever.
  const typed = isFile(terms.source) ? await Deno.readTextFile(terms.source).catch(() => undefined) : undefined;
  const isEdited = typed !== undefined &&
    new Redactor(repository.programEnv).text(typed.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n")) !== terms.text;
  return [
    ...isEdited ? [`The charter's file has been edited. ${amend}`] : [],
    ...config?.hash !== terms.config_hash ? [`The repository's gate config differs from the frozen one. ${amend}`] : [],
  ];
}
