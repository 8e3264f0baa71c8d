// How to start this program again, for hooks and for work in the background.

import { normalize } from "pathe";
import { PERMISSIONS } from "./permissions.ts";

/** The command line that starts this very program, however it was installed. */
export function selfCommand(): string[] {
  const program = normalize(Deno.execPath());
  if (Deno.build.standalone) return [program];
  const placeOf = (url: URL) =>
    url.protocol === "file:" ? process.getBuiltinModule("node:url").fileURLToPath(url) : url.href;
  const main = new URL(Deno.mainModule);
  // Only the sources need their imports resolved; the bundle has none.
  const imports = import.meta.url === main.href ? [] : ["--import-map", placeOf(new URL("deno.json", main))];
  return [program, "run", "--quiet", "--no-config", ...imports, ...PERMISSIONS, placeOf(main)];
}
