import { lacksNetwork } from "../agent/call.ts";
import type { AgentClient } from "../agent/client.ts";
import { builtinOf } from "../config/schema.ts";
import type { SubjectRequest } from "../review/context.ts";
import type { ReviewRequest } from "../review/engine.ts";
import type { Commands } from "../review/outcome.ts";
import { targetName } from "../review/target.ts";
import type { Workspace } from "../snapshot/workspace.ts";
import { positive, text, toggle, type Values } from "./command.ts";
import type { Session } from "./session.ts";
import { CHANGE_FLAGS, changeRequest, refuseBoth, repeatFlags } from "./shared_flags.ts";

export const SUBJECT_FLAGS = {
  spec: text("FILE", "What the change must do; the loop remembers it"),
  "no-spec": toggle("Forget the loop's spec"),
  target: text("PATH", "Review this file or folder as a whole, changed or not"),
  "max-rounds": positive("Allow this many rounds in all, on the record"),
  "no-cache": toggle("Reuse no earlier result"),
  restart: toggle("End the running loop; open findings stay"),
};

type SubjectValues = Partial<Values<typeof SUBJECT_FLAGS>> & Values<typeof CHANGE_FLAGS>;

export function subjectRequest(session: Session, { repository }: Workspace, flags: SubjectValues): SubjectRequest {
  refuseBoth(flags, "spec", "no-spec");
  return {
    ...changeRequest(session, flags),
    target: flags.target ? targetName(repository.root, session.path(flags.target)) : null,
    spec: flags.spec ? session.path(flags.spec) : flags["no-spec"] ? null : undefined,
    restart: flags.restart,
  };
}

export function commandsFor(flags: Readonly<Record<string, unknown>>): Commands {
  const subject = repeatFlags(flags, ["target", ...Object.keys(CHANGE_FLAGS)]);
  return {
    review: `rereview review${repeatFlags(flags, ["fix", "agent", "keep-going"])}${subject}`,
    packet: `rereview packet${subject}`,
    findings: (words) => `rereview findings${words && ` ${words}`}${repeatFlags(flags, ["repo", "cache-dir"])}`,
  };
}

/** A review that only reports. */
export function reviewRequest(
  session: Session,
  subject: SubjectRequest,
  { client, commands }: { client: AgentClient; commands: Commands },
): ReviewRequest {
  return {
    ...subject,
    client,
    commands,
    signal: client.options.signal,
    offline: lacksNetwork(session.env),
    fix: false,
    only: [],
    keepGoing: false,
    useCache: true,
    approveFix: false,
    onGateStart: (gate) => builtinOf(gate) || session.progress(`gate ${gate.id}: running`),
  };
}
