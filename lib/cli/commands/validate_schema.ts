// `rereview validate-schema`: checks a file against one of the published formats, or prints the format.

import { dirname, resolve } from "pathe";
import * as v from "valibot";
import { JsoncDocument } from "../../config/jsonc.ts";
import { loadConfig, USUAL_CONFIG } from "../../config/load.ts";
import { jsonSchemaOf, PUBLISHED_SCHEMAS, SCHEMA_NAMES } from "../../config/published_schemas.ts";
import { Failure } from "../../failure.ts";
import { describeIssue, readText } from "../../store/files.ts";
import { choice, command, text, toggle } from "../command.ts";
import { EXIT } from "../session.ts";
import { OUTPUT_FLAGS, REPO_FLAG } from "../common_flags.ts";

const ERRORS_LISTED = 50;

export default command({
  brief: "Check a file against one of rereview's formats",
  flags: {
    schema: choice(SCHEMA_NAMES, "The format"),
    file: text("FILE", "The file; relative to the root when --repo is given"),
    print: toggle("Print the format's JSON Schema instead"),
    ...REPO_FLAG,
    ...OUTPUT_FLAGS,
  },
  async run(session, flags) {
    const { schema } = flags;
    if (schema && flags.print) {
      session.out.json(await jsonSchemaOf(schema));
      return EXIT.done;
    }
    if (!schema || !flags.file) {
      throw new Failure("usage", "Both --schema and --file are needed", "rereview validate-schema --help");
    }
    const root = flags.repo && (await session.repository(flags.repo)).root;
    const file = root ? resolve(root, flags.file) : session.path(flags.file);
    const content = readText(file, { what: "file", hint: "Check the path given to --file" });

    let errors: string[];
    try {
      const { issues = [] } = v.safeParse(PUBLISHED_SCHEMAS[schema], new JsoncDocument(file, content).value);
      errors = issues.slice(0, ERRORS_LISTED).map((issue) => `${file}: ${describeIssue(issue)}`);
      if (schema === "gate-config" && errors.length === 0) {
        await loadConfig(root || dirname(file), { ...USUAL_CONFIG, path: file });
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      errors = [`${error.message.startsWith(file) ? "" : `${file}: `}${error.message}. ${error.hint}`];
    }
    const valid = errors.length === 0;
    const next = valid ? "rereview status" : "Fix the file, then run this again";
    const json = {
      schema,
      schema_source: `schemas/${schema}.schema.json`,
      file,
      validator: "jsonschema",
      valid,
      errors,
      next,
    };
    session.print(flags, {
      json,
      text: () => [`${valid ? "Valid" : "Not a valid"} ${schema}: ${file}`, ...errors],
      pipesJson: true,
    });
    return valid ? EXIT.done : EXIT.problems;
  },
});
