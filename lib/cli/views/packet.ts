// A packet as text, for an agent that reviews in its own shell.

import type { Line } from "../terminal.ts";

export function packetLines(prompt: string, schema: object): Line[] {
  return [
    ...prompt.split(/\r?\n/),
    "# The reply's schema",
    "",
    JSON.stringify(schema),
    "",
    "Pipe the reply in, or save it outside the repository: a new file there would change the content.",
  ];
}
