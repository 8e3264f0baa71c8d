// What the `rules` commands share: reading a repository's records, and applying and showing edits.

import { pathInside, remove } from "../../../disk.ts";
import { Failure } from "../../../failure.ts";
import { commonDir, type Repository } from "../../../git/repository.ts";
import { editUsersFile } from "../../../store/files.ts";
import type { Row } from "../../../report/rows.ts";
import { describeEdit, type FileEdit } from "../../../report/rules/adopt.ts";
import { readProposals } from "../../../report/rules/suggest.ts";
import type { Proposal } from "../../../store/formats/proposals.ts";
import { readTeamRows } from "../../../report/team_rows.ts";
import { sweepChains } from "../../../track/sweep.ts";
import { userSettings } from "../../agents.ts";
import { toggle, type Values } from "../../command.ts";
import { EXIT, type Session } from "../../session.ts";
import { JSON_FLAG, REPO_FLAG } from "../../common_flags.ts";
import type { Line } from "../../terminal.ts";

export const EDIT_FLAGS = { "dry-run": toggle("Show the edit, and change nothing"), ...REPO_FLAG, ...JSON_FLAG };

/** All of this repository's records, the team's too, once its commits are settled. */
export async function rowsOf(session: Session, repository: Repository): Promise<{ rows: Row[]; warnings: string[] }> {
  const home = session.requireHome();
  const only = commonDir(repository);
  const { warnings } = await sweepChains({ home, env: session.env, staleDays: Infinity, scope: "settle", only });
  const { rows } = await readTeamRows({ home, env: session.env, only: repository, warnings });
  return { rows, warnings };
}

/** The user's own agent, and those that wrote the repository's records. */
export function agentsInUse(session: Session, rows: readonly Row[]): unknown[] {
  return [userSettings(session).values.agent, ...new Set(rows.flatMap(({ agents }) => agents))];
}

export async function proposalNamed(
  session: Session,
  repository: Repository,
  { id, verb }: { id: string; verb: string },
): Promise<Proposal> {
  const proposals = await readProposals(session.requireHome(), commonDir(repository));
  const proposal = proposals.find((other) => other.id.toLowerCase() === id.toLowerCase());
  if (proposal) return proposal;
  const problem = id ? `There is no proposal ${id}` : `${verb} takes a proposal's id`;
  throw new Failure("usage", problem, "rereview rules suggest");
}

interface EditPlan {
  root: string;
  edits: readonly FileEdit[];
  /** What to say once the edits are made. */
  done: string;
  /** The command that makes them after a dry run. */
  again: string;
  /** What to print before the edits. */
  lead?: { json: object; lines: Line[] };
}

export function applyEdits(
  session: Session,
  flags: Values<typeof EDIT_FLAGS>,
  { root, edits, done, again, lead }: EditPlan,
): number {
  const isDry = flags["dry-run"];
  if (!isDry) edits.forEach(writeEdit);
  const nameOf = ({ path }: FileEdit) => pathInside(root, path) ?? path;
  const shown = edits.map((edit) => ({ file: nameOf(edit), diff: describeEdit(edit) }));
  const diffs = edits.flatMap((edit) => diffLines(nameOf(edit), edit));
  const text = (): Line[] => [...lead?.lines ?? [], ...diffs, isDry ? "Nothing was changed" : done];
  session.print(flags, {
    json: {
      ...lead?.json,
      applied: !isDry,
      edits: shown,
      next: isDry ? again : "Commit the edit, and later run: rereview rules list",
    },
    text,
  });
  return EXIT.done;
}

/** A file that held nothing but a retired rule is removed. */
function writeEdit({ path, after }: FileEdit): void {
  if (after === "") remove(path);
  else editUsersFile(path, after);
}

function diffLines(name: string, edit: FileEdit): Line[] {
  const diff = describeEdit({ ...edit, before: edit.before ?? edit.builtIn });
  const coloured = diff.map((line): Line => [[line.startsWith("+") ? "green" : "red", line]]);
  const note = edit.builtIn ? " (a new file: the built-in config, with these lines added)" : " (a new file)";
  return [edit.before === undefined ? [["bold", name], note] : [["bold", name]], ...coloured];
}
