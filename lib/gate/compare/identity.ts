// Says when a diagnostic of the change and one of the base are the same finding.

import type { Diagnostic } from "../../store/formats/gate_result.ts";
import type { Place } from "./base_lines.ts";

/** `place` is where it lies in the base, and `root` is the folder in which the tool ran. */
export function identityOf({ severity, rule, message }: Diagnostic, { file, line }: Place, root: string): string {
  let text = message.replaceAll(root, "");
  // A message may name another line, which moves too. With no line of its own, that number is all that places it.
  if (line !== null) text = text.replace(/\bline \d+/g, "line N");
  return JSON.stringify([file, line, severity, rule, text]);
}
