// `rereview verify`: says whether a PASS covers the worktree, the index or a commit, or whether a change meets what its
// base branch requires.

import { differences, type Files, worktreeFiles } from "../../accept/verdict/content.ts";
import { type Verification, verify } from "../../accept/verify.ts";
import { REQUIREMENTS } from "../../config/schema.ts";
import type { EvidenceStore } from "../../evidence/evidence_store.ts";
import { openEvidence } from "../../evidence/open_evidence.ts";
import { Failure } from "../../failure.ts";
import { listTree, requireCommit } from "../../git/history.ts";
import { shellWord, someOf } from "../../wording.ts";
import { VERDICT_EXITS } from "../acceptance.ts";
import { choice, command, text, toggle, type Values } from "../command.ts";
import type { Session } from "../session.ts";
import { JSON_FLAG, nextHere, openWorkspace, STATE_FLAGS } from "../common_flags.ts";
import { stateLine } from "../views/acceptance_state.ts";
import { requirementLines, verificationPage } from "../views/requirement.ts";

const PATHS_SPELT_OUT = 20;

const FLAGS = {
  require: choice(REQUIREMENTS, "Hold the whole change to the policy of its base branch"),
  base: text("REV", "That branch; alone, it requires what the branch's config does"),
  "trust-change": toggle("Let a change through that edits the policy, and judge it by its own"),
  staged: toggle("Check what a commit would take"),
  "scope-only": toggle("Overlook changes outside the charter's scope"),
  format: choice(["text", "json", "markdown"], "Default: text"),
  ...STATE_FLAGS,
  ...JSON_FLAG,
};
type VerifyFlags = Values<typeof FLAGS>;

export default command({
  brief: "Say whether a review or a PASS covers this content",
  description: "Exit 0: it does. 1: it has a FAIL or a blocking finding. 3: the content differs. " +
    "4: there is no evidence, it does not count, or it is BLOCKED.",
  positional: { placeholder: "REV", brief: "A commit (default: the worktree)", maximum: 1 },
  flags: FLAGS,
  async run(session, flags, [revision]) {
    if (revision && flags.staged) {
      throw new Failure("usage", "A revision and --staged exclude each other", "Give one of them");
    }
    const isForMerge = flags.require !== undefined || flags.base !== undefined || flags["trust-change"];
    if (isForMerge && flags["scope-only"]) {
      throw new Failure("usage", "A base branch's requirement is about the whole change", "Leave --scope-only out");
    }
    const evidence = await openEvidence(await openWorkspace(session, flags, { readOnly: true }));
    const commit = revision && await requireCommit(evidence.workspace.repository, revision, "The revision");
    const result = isForMerge
      ? await verifyForMerge(session, evidence, flags, commit)
      : await verifyContent(evidence, flags, commit);

    if (flags.format === "markdown" && !flags.json) {
      session.warn(result.warnings);
      session.out.lines(verificationPage(result).trimEnd().split("\n"));
    } else {
      const text = () => "require" in result ? requirementLines(result) : [stateLine(result.state, result.reason)];
      session.print(flags, { json: { ...result, next: nextHere(result.next, flags) }, text });
    }
    return VERDICT_EXITS[result.state];
  },
});

async function verifyForMerge({ env }: Session, evidence: EvidenceStore, flags: VerifyFlags, commit?: string) {
  const { changeToMerge } = await import("../../accept/merge/change.ts");
  const { verifyChange } = await import("../../accept/merge/verify_change.ts");
  const { workspace } = evidence;
  const worktree = commit ? undefined : await worktreeFiles(workspace);
  const change = await changeToMerge(workspace, {
    commit: commit ?? await requireCommit(workspace.repository, "HEAD", "The revision"),
    files: flags.staged ? worktree?.staged : worktree?.files,
    base: flags.base,
    targetBranch: env.GITHUB_BASE_REF || env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME || undefined,
  });
  const result = await verifyChange(evidence, change, {
    require: flags.require,
    trustChange: flags["trust-change"],
    // A CI job fetches the notes before it verifies.
    notesMayBeOld: !env.CI,
  });
  if (!flags.staged) result.warnings.push(...warningsAboutIndex(worktree?.split));
  return result;
}

async function verifyContent(evidence: EvidenceStore, flags: VerifyFlags, commit?: string): Promise<Verification> {
  const { workspace } = evidence;
  const scopeOnly = flags["scope-only"];
  let worktree: Awaited<ReturnType<typeof worktreeFiles>> | undefined;
  let files: Files;
  if (commit) {
    files = await listTree(workspace.repository, commit);
  } else {
    worktree = await worktreeFiles(workspace);
    files = flags.staged ? worktree.staged : worktree.files;
  }
  const result = await verify(evidence, files, { scopeOnly, commit });
  if (!flags.staged) result.warnings.push(...warningsAboutIndex(worktree?.split));

  if (result.state !== "PASS" && (commit || flags.staged)) {
    worktree ??= await worktreeFiles(workspace);
    const left = differences(files, worktree.files).map(([path]) => shellWord(path));
    if (left.length > 0 && (await verify(evidence, worktree.files, { scopeOnly })).state === "PASS") {
      const paths = left.length > PATHS_SPELT_OUT ? ":/" : left.join(" ");
      result.next = `The PASS covers the worktree, so ${
        commit ? "commit" : "stage"
      } the rest of it: git add -- ${paths}`;
    }
  }
  return result;
}

function warningsAboutIndex(split: readonly string[] = []): string[] {
  if (split.length === 0) return [];
  return [`The index holds another version of ${someOf(split)}. To check what a commit would take, use --staged`];
}
