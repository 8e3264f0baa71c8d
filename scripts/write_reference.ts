// `deno task docs`: writes docs/commands.md.

import { commandReference } from "./reference.ts";

Deno.writeTextFileSync("docs/commands.md", await commandReference());
