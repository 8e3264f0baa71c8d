// Completion scripts. They are static, so a press of Tab starts no program.

import { shellWord } from "../wording.ts";
import type { Command } from "./command.ts";
import { GROUPS } from "./command_table.ts";

interface Flag {
  name: string;
  brief: string;
  /** Undefined for a switch. Empty for any value, where files are offered. */
  values?: readonly string[];
}

/** What may follow `path`, the command's words so far. */
interface Place {
  path: string;
  words: [word: string, brief: string][];
  flags: Flag[];
}

function placesOf(commands: ReadonlyMap<string, Command>): Place[] {
  const below = (path: string): Place => {
    const rest = [...commands].filter(([name]) => !path || name.startsWith(`${path} `));
    const words = new Map(rest.map(([name, { brief }]) => {
      const word = name.split(" ")[path ? 1 : 0]!;
      return [word, (!path && GROUPS[word]) || brief];
    }));
    return { path, words: [...words], flags: [] };
  };
  const leaves = [...commands].map(([path, { flags, positional }]): Place => ({
    path,
    words: positional?.choices?.map((word) => [word, ""]) ?? [],
    flags: Object.entries(flags).filter(([, { parameter }]) => !parameter.hidden).map((
      [name, { parameter: { kind, brief, values } }],
    ) => (
      { name, brief: String(brief), values: kind === "boolean" ? undefined : (values as string[] | undefined) ?? [] }
    )),
  }));
  const further = [...commands].flatMap(([name, { positional }]) =>
    Object.entries(positional?.after ?? {}).map(([word, next]): Place => ({
      path: `${name} ${word}`,
      words: next.map((word) => [word, ""]),
      flags: [],
    }))
  );
  return [...further, ...leaves, ...Object.keys(GROUPS).map(below), below("")];
}

/** Sets `offers` from `typed`, the words before the cursor, in a syntax that bash and zsh share. */
function offersScript(places: readonly Place[]): string {
  const arms = places.map(({ path, words, flags }) => {
    const valued = flags.flatMap(({ name, values }) =>
      values ? [`*" --${name} ") offers=${shellWord(values.join(" "))} ;;`] : []
    );
    const usual = [...words.map(([word]) => word), ...flags.map(({ name }) => `--${name}`), "--help"].join(" ");
    return `    ${path ? `"${path} "` : ""}*) case $typed in ${valued.join(" ")} *) offers=${
      shellWord(usual)
    } ;; esac ;;`;
  });
  return `  case $typed in\n${arms.join("\n")}\n  esac`;
}

function fishScript(places: readonly Place[]): string {
  const quote = (text: string) => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const lines = places.flatMap(({ path, words, flags }) => [
    ...words.map(([word, brief]) =>
      `complete -c rereview -f -n ${quote(`__rereview_after "${path}"`)} -a ${word} -d ${quote(brief)}`
    ),
    ...flags.map(({ name, brief, values }) => {
      const value = !values ? "" : values.length > 0 ? ` -x -a ${quote(values.join(" "))}` : " -r";
      return `complete -c rereview -n ${quote(`__rereview_after "${path}*"`)} -l ${name}${value} -d ${quote(brief)}`;
    }),
  ]);
  return [
    "function __rereview_after",
    "  set -l typed (commandline -opc)",
    '  string match -q -- $argv[1] "$typed[2..]"',
    "end",
    ...lines,
  ].join("\n");
}

export const SHELLS = ["bash", "zsh", "fish"] as const;

export function completionScript(shell: typeof SHELLS[number], commands: ReadonlyMap<string, Command>): string {
  const places = placesOf(commands);
  if (shell === "fish") return `${fishScript(places)}\n`;
  return shell === "bash"
    ? `_rereview() {
  local offers typed="\${COMP_WORDS[*]:1:COMP_CWORD-1} " word=\${COMP_WORDS[COMP_CWORD]#=}
  typed=\${typed%= }
${offersScript(places)}
  COMPREPLY=($(compgen -W "$offers" -- "$word"))
}
complete -o default -F _rereview rereview
`
    : `#compdef rereview
_rereview() {
  local offers typed="\${words[2,CURRENT-1]} "
  if compset -P 1 '--*='; then typed+="\${IPREFIX%=} "; fi
${offersScript(places)}
  compadd -- \${=offers} || _files
}
if [[ $funcstack[1] == _rereview ]]; then _rereview "$@"; else compdef _rereview rereview; fi
`;
}
