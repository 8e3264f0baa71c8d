// What git and the agents call. It skips the argument parser, never prints, and never fails: agents act on both.

import { DEFAULT_AGENT, definitionOf } from "../agent/built_in.ts";
import { INSIDE_CALL } from "../agent/call.ts";
import { type HookEvent, parseHookEvent } from "../agent/hook_event.ts";
import { exists, isFolder, realPath } from "../disk.ts";
import { describeFailure, Failure, reasonOf } from "../failure.ts";
import { OutsideGit } from "../git/repository.ts";
import { LIMITS } from "../limits.ts";
import type { AgentSession } from "../store/formats/chain.ts";
import { Redactor } from "../store/redaction.ts";
import type { OpenRepository } from "../snapshot/open_repository.ts";
import { chainFolder, OpenChain } from "../track/chain/open_chain.ts";
import { PROBE } from "../install/launcher.ts";
import { trackedRepositoriesBelow } from "../install/repositories_below.ts";
import { installStagedNote, lacksStagedNote } from "../install/staged_note_hook.ts";
import { log } from "../track/log.ts";
import type { StoredRecord } from "../track/records/record_store.ts";
import { isEnabled } from "../track/tracking_status.ts";
import { catchUp, noteEvent } from "../track/chain/turns.ts";
import type { Session } from "./session.ts";

/** `source` is `commit`, or an agent's name. */
export async function runHook(session: Session, source: string = DEFAULT_AGENT): Promise<void> {
  const { home, env } = session;
  if (!home) return;
  try {
    if (env[PROBE]) return Deno.writeTextFileSync(env[PROBE], "");
    if (env[INSIDE_CALL]) return;
    if (source === "commit") await track(session, { home, opened: await session.openRepository(undefined) });
    else await handleAgentEvent(session, home, source);
  } catch (error) {
    const text = error instanceof Failure ? describeFailure(error) : reasonOf(error);
    log(home, "hooks", new Redactor(env).text(`${source}: ${text}`));
  }
}

async function handleAgentEvent(session: Session, home: string, agent: string): Promise<void> {
  const input = await session.input(LIMITS.hookInputBytes);
  if (input === undefined) throw new Error("the hook's input is over the limit");
  const event = parseHookEvent(agent, input, session.env);
  if (!event) return;
  // With no folder named, the scan that was started early is reused.
  const folder = event.cwd && event.cwd !== Deno.cwd() && isFolder(event.cwd) ? event.cwd : undefined;
  const here = await session.openRepository(folder).catch(unlessOutsideGit);
  const left = await repositoryLeftBehind(session, event, here?.repository.root);
  if (left) await track(session, { home, opened: left, event: { ...event, kind: "halt" } });
  if (here) await track(session, { home, opened: here, event });
  const isAtTrackedRoot = here && isEnabled(await here.settings) &&
    realPath(projectFolder(session, event) || here.repository.root) === here.repository.root;
  if (!isAtTrackedRoot) await trackFromAbove(session, { home, event, currentRoot: here?.repository.root });
}

function projectFolder(session: Session, event: HookEvent): string | undefined {
  const variable = definitionOf(event.agent)?.hooks.projectFolderVariable;
  return variable && session.env[variable];
}

/** A session that was started above some tracked repositories may edit any of them, and is no person there. */
async function trackFromAbove(
  session: Session,
  { home, event, currentRoot }: { home: string; event: HookEvent; currentRoot: string | undefined },
): Promise<void> {
  const start = projectFolder(session, event) || event.cwd;
  if (!start) return;
  // The guard is for the repository that the agent is in, so here a stop only ends the turn.
  const kind = event.kind === "stop" || event.kind === "end" ? "halt" : event.kind;
  for (const root of trackedRepositoriesBelow(home, start).filter((root) => root !== currentRoot)) {
    const opened = await session.openRepository(root).catch(unlessOutsideGit);
    if (opened) await track(session, { home, opened, event: { ...event, kind, fromAbove: true } });
  }
}

/** The repository in which an ending turn may have begun, if the agent has changed to a folder outside it. */
async function repositoryLeftBehind(
  session: Session,
  event: HookEvent,
  currentRoot: string | undefined,
): Promise<OpenRepository | undefined> {
  if (event.kind === "prompt" || event.kind === "start") return undefined;
  const project = projectFolder(session, event);
  if (!project || !isFolder(project) || realPath(project) === currentRoot) return undefined;
  const opened = await session.openRepository(project).catch(unlessOutsideGit);
  return opened?.repository.root === currentRoot ? undefined : opened;
}

function unlessOutsideGit(error: unknown): undefined {
  if (!(error instanceof OutsideGit)) throw error;
}

/** Records an event or, with none, a commit. */
async function track(
  session: Session,
  { home, opened, event }: { home: string; opened: OpenRepository; event?: HookEvent },
): Promise<void> {
  const { root, programEnv: env } = opened.repository;
  if (!isEnabled(await opened.settings)) return;
  if (!event && !exists(`${await chainFolder(home, root)}/chain.json`)) return;
  const settled: StoredRecord[] = [];
  let stopping: AgentSession | undefined;
  // The block releases the chain's lock, which the sweep and the guard take again.
  {
    using open = await OpenChain.open(home, opened);
    if (event) stopping = await noteEvent(open, event);
    else await catchUp(open);
    await open.save();
    settled.push(...open.settled);
  }
  if (event?.kind === "prompt" && lacksStagedNote(opened.repository)) await installStagedNote(home, opened.repository);
  if (event?.kind === "end") {
    const [{ sweepChains }, { userSettings }] = await Promise.all([import("../track/sweep.ts"), import("./agents.ts")]);
    const swept = await sweepChains({ home, env, scope: "stale", staleDays: userSettings(session).values.stale_days });
    for (const warning of swept.warnings) log(home, "hooks", warning);
    settled.push(...swept.settled);
  }
  if (settled.length > 0) {
    const { analyseDetached } = await import("./detached_analysis.ts");
    analyseDetached(session, settled, env);
  }
  // The guard holds only at a stop, but it logs every end of a turn that lets unchecked work go.
  const concernsGuard = event?.kind === "stop" || (event?.kind !== "start" && stopping?.changed);
  if (event && stopping && concernsGuard && (await opened.settings).get("rereview.guard")) {
    const { guardStop } = await import("./guard.ts");
    await guardStop(session, { home, opened, event, stopping });
  }
}
