// Gives a test runner a file to write its report to, and reads it back. The file lies in a new temporary folder, so
// that no earlier run's report can be taken for this one's.

import type { Gate } from "../config/schema.ts";
import { inspectPath, remove } from "../disk.ts";
import { LIMITS, MIB } from "../limits.ts";
import type { Environment } from "../process/find_program.ts";
import { makeTemporaryFolder } from "../store/stored_objects.ts";
import { NODE_REPORTER_URL } from "./node_reporter.ts";

/** After a `$`, the braces are a shell's variable. */
const PLACEHOLDER = /(?<!\$)\{(report|node_reporter)\}/g;

/** Some file systems round a file's time down by this much. */
const CLOCK_SLACK_MS = 2000;

/** `text` is empty when the runner wrote nothing. */
export type Report = { text: string; problem?: undefined } | { text?: undefined; problem: string };

export function namesReport({ argv, env }: Gate): boolean {
  return [...argv, ...Object.values(env)].some((word) => /(?<!\$)\{report\}/.test(word));
}

/** Serves one call of the gate's command. */
export class ReportFile implements Disposable {
  readonly #folder = makeTemporaryFolder();
  readonly #path: string;
  readonly #madeAt = Date.now();

  constructor(private readonly gate: Gate) {
    // Some runners add the extension themselves when it is missing. NODE_OPTIONS reads a backslash as an escape.
    this.#path = `${this.#folder.replaceAll("\\", "/")}/report.${gate.parser.type === "junit" ? "xml" : "json"}`;
  }

  fillArguments(argv: readonly string[]): string[] {
    return argv.map((word) => this.#fill(word));
  }

  fillEnvironment(env: Environment): Environment {
    const filled = { ...env };
    for (const name of Object.keys(this.gate.env)) filled[name] = this.#fill(env[name] ?? "");
    return filled;
  }

  read(): Report {
    const info = inspectPath(this.#path);
    if (!info?.isFile) return { text: "" };
    if (info.size > LIMITS.parsedOutputBytes) {
      return { problem: `its report is over the limit of ${LIMITS.parsedOutputBytes / MIB} MiB` };
    }
    if (info.mtime && info.mtime.getTime() < this.#madeAt - CLOCK_SLACK_MS) {
      return { problem: "its report is older than the run; have the runner itself write to {report}" };
    }
    return { text: Deno.readTextFileSync(this.#path) };
  }

  [Symbol.dispose](): void {
    remove(this.#folder);
  }

  #fill(text: string): string {
    return text.replace(PLACEHOLDER, (_, name) => name === "report" ? this.#path : NODE_REPORTER_URL);
  }
}
