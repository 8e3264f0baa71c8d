// Reads the text of `cargo test --no-fail-fast`, since its JSON needs a nightly toolchain.

import { position, type ToolOutput, withoutColour } from "../parser.ts";
import { shortfall } from "../totals.ts";
import { type FailedTest, testParser, type TestRun } from "./test_run.ts";

const BACKTRACE = /^(stack backtrace:|\s+\d+: \S.*|\s+at \S+:\d+:\d+|note: .*RUST_BACKTRACE.*)$/i;
const RESULT = /^test result: (\w+)(?:\. \d+ passed; (\d+) failed)?/gm;

export const cargoTest = testParser([101], readCargoTest);

function readCargoTest(output: ToolOutput): TestRun {
  const stderr = withoutColour(output.stderr);
  // There is one section for each test program. Cargo names those that failed on stderr, in the same order.
  const sections = withoutColour(output.stdout).replaceAll("\r\n", "\n").split(/^running \d+ tests?$/m).slice(1);
  const failing = sections.filter((section) => /^test result: FAILED/m.test(section));
  const targets = [...stderr.matchAll(/^error: (?:doc)?test failed, to rerun pass `(.+)`/gm)].map(([, flags]) => flags);
  const failures = failing.flatMap((section, index) => failedTests(section, targets[index]));

  let incomplete: string | undefined;
  if (sections.length === 0) incomplete = /^error.*/m.exec(stderr)?.[0];
  else if (sections.some((section) => !/^test result: /m.test(section)) || targets.length > failing.length) {
    incomplete = "a test program ended without a result";
  } else if (!/^error: \d+ targets? failed:/m.test(stderr)) {
    incomplete = "Cargo stops at the first target that fails; add --no-fail-fast";
  }
  return { failures, isEmpty: sections.length === 0, incomplete, unlisted: unlistedFailure(sections, failures) };
}

function unlistedFailure(sections: readonly string[], failures: readonly FailedTest[]): string | undefined {
  let stated = 0;
  for (const section of sections) {
    // A test may print a line like this too, so the last one counts.
    const [, result, failed = 0] = [...section.matchAll(RESULT)].at(-1) ?? [];
    if (result === undefined) return "a test program ended without a result";
    if (result !== "ok" && result !== "FAILED") return `it gives the unknown result ${JSON.stringify(result)}`;
    stated += Number(failed);
  }
  return shortfall({ stated, read: failures.length }, "failed test");
}

function failedTests(section: string, target: string | undefined): FailedTest[] {
  // The heading comes twice: above the output of the failed tests, and above their names.
  const listStart = section.lastIndexOf("\nfailures:\n");
  const names = section.slice(listStart).split("\n").filter((line) => line.startsWith("    ")).map((line) =>
    line.trim()
  );
  const [, ...pieces] = section.slice(0, listStart).split(/^---- (.+) stdout ----$/m);
  const printed = new Map<string | undefined, string | undefined>();
  for (let at = 0; at < pieces.length; at += 2) printed.set(pieces[at], pieces[at + 1]);

  return names.map((name) => {
    const text = printed.get(name) ?? "";
    const [, file, line] = /^(\S+\.rs) - .*\(line (\d+)\)/.exec(name) ??
      /(?:panicked|as expected) at (.+\.rs):(\d+):\d+/.exec(text) ?? [];
    const lines = text.split("\n").filter((line) => line.trim() && !BACKTRACE.test(line));
    // A doctest is named by its line, and a thread by a number that differs in every run.
    const steadyName = name.replace(/ \(line \d+\)/, "");
    return {
      name: target ? `${steadyName} (${target})` : steadyName,
      message: lines.join("\n").replace(/^(thread '.*') \(\d+\)/gm, "$1"),
      file,
      line: position(line),
    };
  });
}
