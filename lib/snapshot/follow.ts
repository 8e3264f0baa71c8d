// Lets a command go on with the running loop, under the mode and config flags of its latest pass.

import type { ConfigRequest, Loop } from "../store/formats/loop.ts";
import { type BaseSelection, type ChangeRequest, type Observation, observe } from "./observe.ts";
import type { Workspace } from "./workspace.ts";

export interface Followed extends Observation {
  /** The config flags in force. */
  configRequest: ConfigRequest;
}

export interface FollowOptions {
  /** Measure as this pass did, rather than as the loop's latest. */
  from?: BaseSelection;
}

/** Fills in what `request` is silent on from the latest pass, so that nobody repeats a flag. */
export function asLatestPass(request: ChangeRequest, loop: Loop | undefined): ChangeRequest {
  // Flags that one `gate` was given, as in a commit hook, must not narrow the next.
  const asked = loop?.implicit ? undefined : loop;
  const { path, ruleFiles, noLocalOverride } = request.config;
  const inherited = path === undefined && ruleFiles.length === 0 ? asked?.config : undefined;
  const config = inherited
    ? { ...inherited, noLocalOverride: noLocalOverride || inherited.noLocalOverride }
    : request.config;
  return { ...request, config, mode: request.mode ?? asked?.mode };
}

/** Observes the change as the latest pass did. */
export async function followLoop(
  workspace: Workspace,
  request: ChangeRequest,
  { from }: FollowOptions = {},
): Promise<Followed> {
  const loop = workspace.loops.readLoop();
  const followed = asLatestPass({ ...request, mode: request.mode ?? from?.mode }, loop);
  return { ...await observe(workspace, followed, { loop, continuing: from }), configRequest: followed.config };
}
