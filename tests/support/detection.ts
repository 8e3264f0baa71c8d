// Runs stack detection on a set of files, with stand-ins for the tools that are installed.

import { dirname } from "pathe";
import { detectConfig } from "../../lib/config/init/compose.ts";
import { Project } from "../../lib/config/init/project.ts";
import { JsoncDocument } from "../../lib/config/jsonc.ts";

/** `local` are in node_modules/.bin, and `path` on the PATH. `gates` has the commands by id, each with its `line`. */
export function detect(files, { local = [], path = [] } = {}) {
  const root = Deno.makeTempDirSync();
  const write = (name, content, mode = 0o644) => {
    Deno.mkdirSync(dirname(`${root}/${name}`), { recursive: true });
    Deno.writeTextFileSync(`${root}/${name}`, typeof content === "string" ? content : JSON.stringify(content), {
      mode,
    });
  };
  try {
    for (const [name, content] of Object.entries(files)) write(name, content);
    for (const name of local) write(`node_modules/.bin/${name}`, "", 0o755);
    for (const name of path) write(`.path/${name}`, "", 0o755);
    const tracked = Object.keys(files).filter((name) => !name.includes("node_modules/"));
    const { text, detection } = detectConfig(new Project(root, tracked, { PATH: `${root}/.path` }));
    const commands = new JsoncDocument("detected", text).value.gates.filter(({ argv }) => !argv[0].startsWith("__"));
    const gates = Object.fromEntries(commands.map((gate) => {
      const line = gate.argv.join(" ").replace(/^(\.\.\/)*node_modules\/\.bin\//, "");
      return [gate.id, { ...gate, line }];
    }));
    return { ...detection, text, gates, ids: Object.keys(gates) };
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
}
