// Puts this program into a commit of its own, from which a CI job takes it. The job names the commit by its hash, so
// neither a file of a pull request nor a moved ref can put another program in its place.

import { Failure } from "../failure.ts";
import type { Repository } from "../git/repository.ts";
import type { Environment } from "../process/find_program.ts";

/** The jobs in adapters/ci/ name both of these too. */
const PROGRAM_FILE = "rereview.mjs";
const PROGRAM_REFS = "refs/rereview-ci";

/** With a fixed author and date, everyone who has the same program makes the same commit. */
const IDENTITY = "rereview <rereview@example.invalid> 0 +0000";

export interface Program {
  bundle: Uint8Array;
  version: string;
  /** The flags with which Deno runs it. */
  permissions: readonly string[];
}

/** This program as one file. Run from the sources, it bundles them. */
export async function ownBundle(env: Environment): Promise<Uint8Array> {
  const main = new URL(Deno.mainModule);
  const hint = 'Install rereview from a clone with "deno task install", and run this with that program';
  if (main.protocol !== "file:") throw new Failure("usage", "Run from a URL, rereview cannot copy itself for CI", hint);
  if (import.meta.url === main.href) return Deno.readFileSync(main);
  const args = ["bundle", "--quiet", "--minify", "main.ts"];
  const bundled = await new Deno.Command(Deno.execPath(), { args, cwd: new URL(".", main), env, clearEnv: true })
    .output();
  if (!bundled.success) throw new Failure("broken", "The sources could not be bundled for CI", hint);
  return bundled.stdout;
}

/** Returns the commit's hash. It makes no ref, so the user's history shows nothing of it. */
export async function commitProgram({ git }: Repository, { bundle, version }: Program): Promise<string> {
  const write = async (args: string[], stdin: string | Uint8Array) => (await git.text(args, { stdin })).trim();
  const blob = await write(["hash-object", "-w", "--stdin"], bundle);
  const tree = await write(["mktree"], `100644 blob ${blob}\t${PROGRAM_FILE}\n`);
  const commit = `tree ${tree}\nauthor ${IDENTITY}\ncommitter ${IDENTITY}\n\nrereview ${version}, for CI\n`;
  return await write(["hash-object", "-w", "-t", "commit", "--stdin"], commit);
}

export function pushProgramCommand(commit: string): string {
  return `git push origin ${commit}:${PROGRAM_REFS}/${commit}`;
}
