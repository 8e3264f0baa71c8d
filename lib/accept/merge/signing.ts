// Signs evidence with the SSH key in git's config, and checks signatures against an allowed-signers file.

import { Failure, reasonOf } from "../../failure.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { pick, type Repository } from "../../git/repository.ts";
import { feed } from "../../process/run_program.ts";

/** It keeps a signature on a commit from being passed off as one on evidence, and the reverse. */
const NAMESPACE = "rereview";
const LITERAL_KEY = /^(key::|(?=(ssh|ecdsa|sk)-\S+ ))/;

/** Undefined when git's config names no SSH key. */
export async function sign(objects: ObjectStore, text: string): Promise<string | undefined> {
  const { repository } = objects;
  const setting = (key: string, ...flags: string[]) => repository.git.answer(["config", ...flags, "--get", key]);
  const [format, key, program] = await Promise.all([
    setting("gpg.format"),
    setting("user.signingKey", "--type=path"),
    setting("gpg.ssh.program", "--type=path"),
  ]);
  if (format !== "ssh" || !key) return undefined;
  return await objects.withScratch(async (folder) => {
    Deno.mkdirSync(folder);
    Deno.writeTextFileSync(`${folder}/evidence`, text);
    const isLiteral = LITERAL_KEY.test(key);
    if (isLiteral) Deno.writeTextFileSync(`${folder}/key.pub`, key.replace(LITERAL_KEY, ""));
    const args = ["-Y", "sign", "-n", NAMESPACE, "-f", isLiteral ? `${folder}/key.pub` : key, `${folder}/evidence`];
    const { success, said } = await run(repository, program ?? "ssh-keygen", args);
    if (success) return Deno.readTextFileSync(`${folder}/evidence.sig`);
    const hint = 'Load the key with "ssh-add", or fix user.signingKey in git\'s config; then run: rereview publish';
    throw new Failure("broken", `The evidence could not be signed: ${said.split("\n").at(-1)}`, hint);
  });
}

export type Signer = { name: string } | { problem: string };

/** `signers` is the text of an allowed-signers file. Keys are judged as of now, since a note's own time is only a claim. */
export async function signerOf(
  objects: ObjectStore,
  { text, signature, signers }: { text: string; signature: string | null; signers: string },
): Promise<Signer> {
  if (signature === null) return { problem: "is not signed" };
  return await objects.withScratch(async (folder) => {
    Deno.mkdirSync(folder);
    Deno.writeTextFileSync(`${folder}/signers`, signers);
    Deno.writeTextFileSync(`${folder}/signature`, signature);
    const files = ["-f", `${folder}/signers`, "-s", `${folder}/signature`];
    const found = await run(objects.repository, "ssh-keygen", ["-Y", "find-principals", ...files]);
    if (!found.success) return { problem: "is not signed by an allowed key" };
    for (const name of found.stdout.split(/\r?\n/).filter(Boolean)) {
      const args = ["-Y", "verify", "-n", NAMESPACE, "-I", name, ...files];
      if ((await run(objects.repository, "ssh-keygen", args, text)).success) return { name };
    }
    return { problem: `has been changed since it was signed, or its key is not allowed to sign for "${NAMESPACE}"` };
  });
}

/** It stays in this process's group, unlike a gate, so that it can ask for a passphrase on the terminal. */
async function run({ root, git }: Repository, program: string, args: string[], input = "") {
  let child: Deno.ChildProcess;
  try {
    const env = pick(git.env, (name) => !name.startsWith("GIT_"));
    const streams = { stdin: input ? "piped" : "inherit", stdout: "piped", stderr: "piped" } as const;
    child = new Deno.Command(program, { args, cwd: root, env, clearEnv: true, ...streams }).spawn();
  } catch (error) {
    const hint = error instanceof Deno.errors.NotCapable
      ? `Give Deno --allow-run=git,${program}`
      : "Install OpenSSH 8.2 or later, and put it on the PATH";
    throw new Failure("broken", `Signatures need ${program}, which cannot be started: ${reasonOf(error)}`, hint);
  }
  if (input) feed(child, input);
  const { success, stdout, stderr } = await child.output();
  return { success, stdout: new TextDecoder().decode(stdout), said: new TextDecoder().decode(stderr).trim() };
}
