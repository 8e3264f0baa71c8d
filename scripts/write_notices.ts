// `deno task notices`: writes NOTICES.txt.

import { notices } from "./notices.ts";

Deno.writeTextFileSync("NOTICES.txt", notices());
