// What the `rules` commands share: reading a repository's records, and applying and showing edits.

import { pathInside, remove } from "../../../disk.ts";
import { commonDir, type Repository } from "../../../git/repository.ts";
import { editUsersFile } from "../../../store/files.ts";
import { readRows, type Row } from "../../../report/rows.ts";
import { describeEdit, type FileEdit } from "../../../report/rules/adopt.ts";
import { recordFolders, recordsFolder } from "../../../track/records/record_store.ts";
import { sweepChains } from "../../../track/sweep.ts";
import { toggle, type Values } from "../../command.ts";
import { EXIT, type Session } from "../../session.ts";
import { JSON_FLAG, REPO_FLAG } from "../../shared_flags.ts";
import type { Line } from "../../terminal.ts";

export const EDIT_FLAGS = { "dry-run": toggle("Show the edit, and change nothing"), ...REPO_FLAG, ...JSON_FLAG };

/** All of this repository's records, once its commits are settled. */
export async function rowsOf(session: Session, repository: Repository): Promise<{ rows: Row[]; warnings: string[] }> {
  const home = session.requireHome();
  const only = commonDir(repository);
  const { warnings } = await sweepChains({ home, env: session.env, staleDays: Infinity, scope: "settle", only });
  const folders = recordFolders(await recordsFolder(home, only));
  return { rows: readRows(folders, {}, { warnings, repairIn: home }), warnings };
}

/** `done` is what to say once the edits are made, and `again` is the command that makes them after a dry run. */
export function applyEdits(
  session: Session,
  flags: Values<typeof EDIT_FLAGS>,
  { root, edits, done, again }: { root: string; edits: readonly FileEdit[]; done: string; again: string },
): number {
  const isDry = flags["dry-run"];
  if (!isDry) edits.forEach(writeEdit);
  const shown = edits.map((edit) => ({ file: pathInside(root, edit.path) ?? edit.path, diff: describeEdit(edit) }));
  const text = (): Line[] => [...shown.flatMap(diffLines), isDry ? "Nothing was changed" : done];
  session.print(flags, {
    json: {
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

function diffLines({ file, diff }: { file: string; diff: readonly string[] }): Line[] {
  const coloured = diff.map((line): Line => [[line.startsWith("+") ? "green" : "red", line]]);
  return [[["bold", file]], ...coloured];
}
