import type { ConfigRequest } from "../record/formats/loop.ts";
import { type ChangeRequest, type Footing, type Observation, observe } from "./observe.ts";
import type { Workspace } from "./workspace.ts";

export interface Followed extends Observation {
  /** The config flags in force. */
  configRequest: ConfigRequest;
}

export interface FollowOptions {
  /** Measure as this pass did, rather than as the loop's latest. */
  from?: Footing;
}

/** Observes the change as the latest pass did, wherever `request` is silent, so that nobody repeats a flag. */
export async function followLoop(
  workspace: Workspace,
  request: ChangeRequest,
  options: FollowOptions = {},
): Promise<Followed> {
  const loop = workspace.loops.readLoop();
  // Flags that one `gate` was given, as in a commit hook, must not narrow the next.
  const asked = loop?.implicit ? undefined : loop;
  const { path, ruleFiles, noLocalOverride } = request.config;
  const inherited = path === undefined && ruleFiles.length === 0 ? asked?.config : undefined;
  const config = inherited
    ? { ...inherited, noLocalOverride: noLocalOverride || inherited.noLocalOverride }
    : request.config;
  const mode = request.mode ?? options.from?.mode ?? asked?.mode;
  return {
    ...await observe(workspace, { ...request, config, mode }, { loop, continuing: options.from }),
    configRequest: config,
  };
}
