// Starts the analysis of new records in the background.

import type { Environment } from "../process/find_program.ts";
import type { StoredRecord } from "../track/records/record_store.ts";
import { userSettings } from "./agents.ts";
import { selfCommand } from "./self.ts";
import type { Session } from "./session.ts";

/** Starts `analyze` in a process group of its own, with no pipes, so that neither git nor an agent waits for it. */
export function analyseDetached(
  session: Session,
  records: readonly StoredRecord[],
  env: Environment = session.env,
): void {
  const pending = new Set(records.filter(({ analysis }) => analysis.status === "pending").map(({ folder }) => folder));
  const { home } = session;
  if (!home || pending.size === 0) return;
  // Under `--allow-run=git` nothing else may be started, and the analysis stays pending.
  if (Deno.permissions.querySync({ name: "run" }).state !== "granted") return;
  const { no_ai, agent, analyst_agent } = userSettings(session).values;
  if (no_ai || !(agent ?? analyst_agent)) return;
  const [program, ...args] = selfCommand();
  if (!program) throw new Error("the command that starts rereview is empty");
  new Deno.Command(program, {
    args: [...args, "analyze", "--detached", ...pending],
    cwd: home,
    env: { ...env, REREVIEW_HOME: home },
    clearEnv: true,
    detached: true,
    stdin: "null",
    stdout: "null",
    stderr: "null",
  }).spawn().unref();
}
