// Runs gates' commands for a subject that is not the worktree. They share one checkout, which is made for the first.

import type { Gate } from "../../config/schema.ts";
import { contentOf } from "../../snapshot/checkout/checkout.ts";
import type { LiveChange } from "../../snapshot/live_change.ts";
import { someOf } from "../../wording.ts";
import { buildCommandLine, type CommandLine, isGitDiff } from "../command_line.ts";
import type { GateContext } from "../context.ts";
import { type GateRun, runGate } from "../run_gate.ts";
import { GateCheckout } from "./gate_checkout.ts";

export class SubjectRunner implements AsyncDisposable {
  #checkout: Promise<GateCheckout> | undefined;

  constructor(private readonly context: GateContext) {}

  /** `command` is the gate's command line as it would be in the worktree. */
  async run(gate: Gate, command: CommandLine): Promise<GateRun> {
    const { workspace, live } = this.context;
    const errored = (problem: string) => runGate(gate, this.context, { command: { ...command, problem } });
    if (workspace.source.kind !== "index" && checksEmptyDiff(gate)) {
      return await errored("its git diff --check has nothing to check in a revision; have it diff from {base}");
    }
    this.#checkout ??= GateCheckout.open(workspace, "gate-subject", contentOf(live));
    const checkout = await this.#checkout;
    const prepared = await checkout.prepare(diffingFromBase(gate, live), this.context);
    if ("problem" in prepared) {
      const wayOut = workspace.source.kind === "index"
        ? "make the worktree match the index, and run this without --staged"
        : "check the revision out, install its dependencies, and run this there";
      return await errored(`${prepared.problem}; ${wayOut}`);
    }

    checkout.copyIgnored(gate.copy_ignored ?? []);
    const commandThere = buildCommandLine(prepared.gate, live, prepared.context.workspace.repository.programEnv);
    const run = await runGate(prepared.gate, prepared.context, { command: commandThere });
    const rewritten = await checkout.rewritten();
    if (rewritten.length === 0) return { ...run, gate };
    return await errored(
      `a gate rewrote ${someOf(rewritten)} in the checkout, so this is not about the subject; ` +
        "apply that gate's edits, or make it check without writing",
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // If it could not be opened, the gate that needed it has already thrown the reason.
    const checkout = await this.#checkout?.catch(() => undefined);
    checkout?.[Symbol.dispose]();
  }
}

/** A checkout has nothing unstaged, and a revision is its HEAD, so a `git diff` from either would check nothing. */
function diffingFromBase(gate: Gate, { base }: LiveChange): Gate {
  if (!isGitDiff(gate) || !base.commit) return gate;
  const { argv } = gate;
  const optionsEnd = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const [subcommand, ...operands] = argv.slice(1, optionsEnd).filter((word) => !word.startsWith("-"));
  if (subcommand === "diff" && operands.length === 0) {
    return { ...gate, argv: argv.toSpliced(optionsEnd, 0, base.commit) };
  }
  const [first = ""] = operands;
  // Without --check, these ask whether an earlier gate wrote anything, to which the change itself is no answer.
  const asksIfClean = !argv.includes("--check") && argv.some((word) => word === "--exit-code" || word === "--quiet");
  if (asksIfClean || (first !== "HEAD" && first !== "@")) return gate;
  return { ...gate, argv: argv.with(argv.indexOf(first), base.commit) };
}

/** Whether the command has such a `git diff --check` inside a shell's script, where it cannot be given the base. */
function checksEmptyDiff({ argv }: Gate): boolean {
  const calls = argv.flatMap((word) => word.match(/\bgit (?:-\S+ )*diff(?:-index|-files)? [^;&|)\n]*/g) ?? []);
  return calls.some((call) => {
    const words = call.replace(/ -- .*|\d?>.*/, "").trim().split(/\s+/);
    const [, , first = "HEAD"] = words.filter((word) => !word.startsWith("-"));
    return words.includes("--check") && (first === "HEAD" || first === "@");
  });
}
