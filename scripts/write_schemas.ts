// `deno task schemas`: writes the JSON Schema of each stored format under schemas/.

import { jsonSchemaOf, SCHEMA_NAMES } from "../lib/config/published_schemas.ts";

for (const name of SCHEMA_NAMES) {
  Deno.writeTextFileSync(`schemas/${name}.schema.json`, `${JSON.stringify(await jsonSchemaOf(name), null, 2)}\n`);
}
