// Gates and agents run in process groups of their own, which a SIGKILL of this process would leave running, and a
// producer still editing. So a shell waits on a pipe from here, and ends those groups when the pipe closes.

import { ON_WINDOWS } from "./find_program.ts";

const SCRIPT = 'while read -r line; do groups=$line; done; for group in $groups; do kill -s KILL -- "-$group"; done';

const groups = new Set<number>();
/** Undefined until it is first needed, and null where no shell can be started. */
let pipe: WritableStreamDefaultWriter<Uint8Array> | null | undefined;

function start(): WritableStreamDefaultWriter<Uint8Array> | null {
  if (ON_WINDOWS || Deno.permissions.querySync({ name: "run" }).state !== "granted") return null;
  const shell = new Deno.Command("/bin/sh", {
    args: ["-c", SCRIPT],
    cwd: "/",
    clearEnv: true,
    detached: true,
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  }).spawn();
  shell.unref();
  return shell.stdin.getWriter();
}

function sendGroups(): Promise<void> | undefined {
  if (pipe === undefined) pipe = start();
  return pipe?.write(new TextEncoder().encode(`${[...groups].join(" ")}\n`)).catch(() => {});
}

/** Ends the group if this process dies before the returned function is called. */
export function watch(group: number): () => Promise<void> | undefined {
  groups.add(group);
  sendGroups();
  return () => {
    groups.delete(group);
    return sendGroups();
  };
}
