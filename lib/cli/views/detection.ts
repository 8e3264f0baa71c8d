// Shows what `init` made of a project: the gates that it wrote, and the checks that got none.

import type { Detection } from "../../config/init/compose.ts";
import { someOf } from "../../wording.ts";
import type { Line } from "../terminal.ts";

export function detectionLines({ gates, notGated }: Detection): Line[] {
  const width = Math.max(...gates.map(({ id }) => id.length));
  const lines = gates.map(({ id, follows }): Line =>
    follows ? ["  ", ["bold", id.padEnd(width)], ["dim", `  follows ${follows}`]] : ["  ", ["bold", id]]
  );
  if (notGated.length > 0) lines.push("Seen, and given no gate:");
  for (const [title, checks] of Map.groupBy(notGated, ({ file, reason }) => `${file} (${reason})`)) {
    lines.push(`  ${title}: ${someOf(checks.map(({ command }) => command), 20)}`);
  }
  return lines;
}

export function detectionWarnings({ missing, awaitInstall, unparsed }: Detection): string[] {
  const again = "then run: rereview init --force";
  const warnings = unparsed.map(({ file, problem }) =>
    `Could not parse ${file}, so gates may be missing: ${problem}. Fix it, ${again}`
  );
  if (missing.length > 0) {
    warnings.push(`Left out, because the tool is not installed: ${missing.join(", ")}. Install it, ${again}`);
  }
  for (const [command, gates] of Map.groupBy(awaitInstall, ({ command }) => command)) {
    const ids = someOf(gates.map(({ id }) => id));
    warnings.push(`No dependencies are installed, so ${ids} may not run. Run ${command}, ${again}`);
  }
  return warnings;
}
