// Writes a drafted config as text that people will edit: one line for each gate where it fits, and comments.

import type { ConfigDraft, GateDraft } from "./adapters.ts";

const LINE_WIDTH = 120;
/** A list's item is indented by four, and a comma follows it. */
const ITEM_MARGIN = 5;
/** The keys of a wrapped item are indented by six, and a comma follows them. */
const KEYS_MARGIN = 7;

export function renderConfig({ modes = {}, slices = [], gates }: ConfigDraft): string {
  // Otherwise the config would fail the project's own formatter.
  const ifUsed = (tool: RegExp, comment: string) => gates.some(({ id }) => tool.test(id)) ? `// ${comment}\n` : "";
  const forFile = ifUsed(/deno-fmt$/, "deno-fmt-ignore-file");
  const forValue = ifUsed(/biome(-format)?$/, "biome-ignore format: one gate to a line") +
    ifUsed(/(prettier|oxfmt)$/, "prettier-ignore");
  return `${forFile}// rereview's config. Check it with: rereview validate-config
${forValue}{
  "version": 1,
  "modes": {
${Object.entries(modes).map(([id, mode]) => `    ${JSON.stringify(id)}: ${inline(mode)}`).join(",\n")}
  },
  // Parts that are reviewed, and reused, as a whole. A file belongs to the first that matches.
  "slices": [${slices.map((slice) => `\n    ${wrapped(slice)}`).join(",")}
  ],
  "gates": [
    // Built in, and run on changed lines.
${gateRows(gates).join(",\n")}
  ]
}
`;
}

/** A comment that several gates share stands only above the first. */
function gateRows(gates: readonly GateDraft[]): string[] {
  const shown = new Set<string>();
  return gates.map(({ comment, ...gate }) => {
    const row = `    ${wrapped(gate)}`;
    if (comment === undefined || shown.has(comment)) return row;
    shown.add(comment);
    return `    // ${comment}\n${row}`;
  });
}

function pairs(object: object): string[] {
  return Object.entries(object).flatMap(([key, value]) =>
    value === undefined ? [] : `${JSON.stringify(key)}: ${inline(value)}`
  );
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  return typeof value === "object" && value !== null ? `{ ${pairs(value).join(", ")} }` : JSON.stringify(value);
}

function wrapped(object: object): string {
  if (inline(object).length + ITEM_MARGIN <= LINE_WIDTH) return inline(object);
  const lines: string[] = [];
  for (const pair of pairs(object)) {
    const joined = `${lines.at(-1)}, ${pair}`;
    if (lines.length > 0 && joined.length + KEYS_MARGIN <= LINE_WIDTH) lines[lines.length - 1] = joined;
    else lines.push(pair);
  }
  return `{\n      ${lines.join(",\n      ")}\n    }`;
}
