// `rereview verify`: says whether a PASS covers the worktree, the index or a commit.

import { differences, type Files, worktreeFiles } from "../../accept/verdict/content.ts";
import { verify } from "../../accept/verify.ts";
import { openEvidence } from "../../evidence/open_evidence.ts";
import { Failure } from "../../failure.ts";
import { listTree, requireCommit } from "../../git/history.ts";
import { shellWord, someOf } from "../../wording.ts";
import { VERDICT_EXITS } from "../acceptance.ts";
import { command, toggle } from "../command.ts";
import { JSON_FLAG, nextHere, openWorkspace, STATE_FLAGS } from "../shared_flags.ts";
import { stateLine } from "../views/acceptance.ts";

const PATHS_SPELT_OUT = 20;

export default command({
  brief: "Say whether a PASS covers exactly this content",
  description: "Exit 0: it does. 1: it has a FAIL. 3: the content differs. 4: there is no verdict, or it is BLOCKED.",
  positional: { placeholder: "REV", brief: "A commit (default: the worktree)", maximum: 1 },
  flags: {
    staged: toggle("Check what a commit would take"),
    "scope-only": toggle("Overlook changes outside the charter's scope"),
    ...STATE_FLAGS,
    ...JSON_FLAG,
  },
  async run(session, flags, [revision]) {
    if (revision && flags.staged) {
      throw new Failure("usage", "A revision and --staged exclude each other", "Give one of them");
    }
    const evidence = await openEvidence(await openWorkspace(session, flags, { readOnly: true }));
    const { workspace } = evidence;
    const options = { scopeOnly: flags["scope-only"] };
    let worktree: Awaited<ReturnType<typeof worktreeFiles>> | undefined;
    let files: Files;
    if (revision) {
      files = await listTree(workspace.repository, await requireCommit(workspace.repository, revision, "The revision"));
    } else {
      worktree = await worktreeFiles(workspace);
      files = flags.staged ? worktree.staged : worktree.files;
    }
    const result = await verify(evidence, files, options);

    if (worktree && !flags.staged && worktree.split.length > 0) {
      const split = someOf(worktree.split);
      result.warnings.push(
        `The index holds another version of ${split}. To check what a commit would take, pass --staged`,
      );
    }
    if (result.state !== "PASS" && (revision || flags.staged)) {
      worktree ??= await worktreeFiles(workspace);
      if ((await verify(evidence, worktree.files, options)).state === "PASS") {
        const left = differences(files, worktree.files).map(([path]) => shellWord(path));
        const paths = left.length > PATHS_SPELT_OUT ? ":/" : left.join(" ");
        result.next = `The PASS covers the worktree, so ${
          revision ? "commit" : "stage"
        } the rest of it: git add -- ${paths}`;
      }
    }
    const text = () => [stateLine(result.state, result.reason)];
    session.print(flags, { json: { ...result, next: nextHere(result.next, flags) }, text });
    return VERDICT_EXITS[result.state];
  },
});
