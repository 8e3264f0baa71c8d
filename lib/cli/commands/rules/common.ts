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
  const [home, only] = [session.requireHome(), commonDir(repository)];
  const { warnings } = await sweepChains({ home, env: session.env, staleDays: Infinity, scope: "settle", only });
  return { rows: readRows(recordFolders(await recordsFolder(home, only)), {}, warnings), warnings };
}

export function applyEdits(
  session: Session,
  flags: Values<typeof EDIT_FLAGS>,
  { root, edits, done, again }: { root: string; edits: readonly FileEdit[]; done: string; again: string },
): number {
  const isDry = flags["dry-run"];
  for (const { path, after } of isDry ? [] : edits) {
    if (after === "") remove(path);
    else editUsersFile(path, after);
  }
  const shown = edits.map((edit) => ({ file: pathInside(root, edit.path)!, diff: describeEdit(edit) }));
  const text = (): Line[] => [
    ...shown.flatMap((
      { file, diff },
    ): Line[] => [[["bold", file]], ...diff.map((line): Line => [[line[0] === "+" ? "green" : "red", line]])]),
    isDry ? "Nothing was changed" : done,
  ];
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
