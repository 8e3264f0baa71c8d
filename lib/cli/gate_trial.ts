// `--try`, which `init` and `doctor` share: runs the gates, and puts what came of it in words.

import { type Trial, tryGates } from "../gate/try_gates.ts";
import { observe } from "../snapshot/observe.ts";
import type { ConfigRequest } from "../store/formats/loop.ts";
import { count, someOf } from "../wording.ts";
import type { Values } from "./command.ts";
import { catchInterruption } from "./interruption.ts";
import type { Session } from "./session.ts";
import { openWorkspace, type STATE_FLAGS } from "./common_flags.ts";
import type { Line } from "./terminal.ts";
import { seconds } from "./views/gates.ts";

export interface TrialReport {
  trials: Trial[];
  lines: Line[];
  warnings: string[];
  /** The exit code, if a signal stopped the gates. */
  interrupted: number | undefined;
}

export async function runTrial(
  session: Session,
  flags: Values<typeof STATE_FLAGS>,
  config: ConfigRequest,
): Promise<TrialReport> {
  const workspace = await openWorkspace(session, flags);
  const observation = await observe(workspace, { config }, { loop: undefined });
  using interruption = catchInterruption();
  const { trials, warnings } = await tryGates(workspace, observation, {
    signal: interruption.signal,
    onStart({ id }) {
      const end = session.activity.begin(`gate ${id}: running`);
      return ({ result }) => {
        end(interruption.signal.aborted ? undefined : `gate ${id}: ended after ${seconds(result.duration_ms)}`);
      };
    },
  });
  for (const { id } of trials.filter((trial) => trial.fails_any_change)) {
    warnings.push(
      `The gate ${id} already fails, so it will fail any change that it runs on. Fix that, or dismiss its findings`,
    );
  }
  for (const { id, fails_changes_to: files } of trials.filter((trial) => trial.fails_changes_to.length > 0)) {
    warnings.push(
      `The gate ${id} already fails on ${
        someOf(files)
      }, so it will fail any change there. Mend that in a commit of its own`,
    );
  }
  const interrupted = interruption.exitCode();
  if (interrupted !== undefined) session.err.lines(["Interrupted: the gates were stopped"]);
  return { trials, lines: trials.flatMap(trialLines), warnings, interrupted };
}

function trialLines(trial: Trial): Line[] {
  const tail = trial.output_tail ? trial.output_tail.split(/\r?\n/) : [];
  return [titleOf(trial), ...tail.map((line): Line => [["dim", "    | "], line])];
}

function titleOf({ id, outcome, reason, problems, duration_ms }: Trial): Line {
  const time = seconds(duration_ms);
  switch (outcome) {
    case "passed":
      return [["green", "ok     "], `gate ${id} ran and passed (${time})`];
    case "found-problems":
      return [["yellow", "works  "], `gate ${id} ran and found ${count(problems, "problem")} (${time})`];
    case "errored":
      return [["red", "error  "], `gate ${id} gave no result: ${reason}`];
    case "not-tried":
      return [["dim", "-      "], `gate ${id} was not tried: ${reason}`];
  }
}
