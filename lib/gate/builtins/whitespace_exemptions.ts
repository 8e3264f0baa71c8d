// Says where stray whitespace is no fault: in generated files, and where `.editorconfig` or git's attribute allows it.

import { readContentAttributes } from "../../git/attributes.ts";
import { readBlobStarts } from "../../git/blob_starts.ts";
import { generatedFiles } from "../../snapshot/generated.ts";
import { hasGeneratedHeader, HEADER_BYTES } from "../../snapshot/generated_header.ts";
import type { GateContext } from "../context.ts";
import type { LineProblem, Sifted } from "./added_lines.ts";
import { propertiesOf, readEditorConfigs } from "./editorconfig.ts";
import { contentOf } from "./content.ts";
import { outsideStrings } from "./quoted_blanks.ts";

/** For each of our rules, the `.editorconfig` property and the values of git's attribute that switch it off. */
const SWITCHES: Readonly<Record<string, { property: string; attribute: string[] }>> = {
  "trailing-whitespace": { property: "trim_trailing_whitespace", attribute: ["-trailing-space", "-blank-at-eol"] },
  "space-before-tab": { property: "indent_style", attribute: ["-space-before-tab"] },
  "blank-line-at-end": { property: "insert_final_newline", attribute: ["-trailing-space", "-blank-at-eof"] },
};

export async function withoutExemptWhitespace(found: readonly LineProblem[], context: GateContext): Promise<Sifted> {
  const { live, workspace: { objects } } = context;
  const problems = await outsideStrings(await outsideGeneratedFiles(found, context), objects);
  if (problems.length === 0) return { problems, warnings: [] };
  const paths = [...new Set(problems.map(({ file }) => file))];
  const [attributes, configs] = await Promise.all([
    readContentAttributes(objects, contentOf(live), { paths, names: ["whitespace"] }),
    readEditorConfigs(objects, contentOf(live)),
  ]);
  const properties = new Map(paths.map((path) => [path, propertiesOf(path, configs)]));
  const remaining = problems.filter(({ file, rule }) => {
    const { property = "", attribute = [] } = SWITCHES[rule] ?? {};
    const [value = "unspecified"] = attributes.get(file) ?? [];
    if (value === "unset" || value.split(",").some((setting) => attribute.includes(setting))) return false;
    // Projects write `unset` for the files that their rules are not meant for.
    return !["false", "unset"].includes(properties.get(file)?.get(property) ?? "");
  });
  return { problems: remaining, warnings: [] };
}

/** A new file's own header counts here, though it hides nothing from a reviewer: blanks can smuggle in no code. */
async function outsideGeneratedFiles(
  problems: readonly LineProblem[],
  { live, workspace: { objects }, generatedGlobs }: GateContext,
): Promise<LineProblem[]> {
  const [{ paths }, starts] = await Promise.all([
    generatedFiles(objects, contentOf(live), { globs: generatedGlobs }),
    readBlobStarts(objects, problems.map(({ oid }) => oid), HEADER_BYTES),
  ]);
  const withHeader = new Set([...starts].filter(([, start]) => hasGeneratedHeader(start)).map(([oid]) => oid));
  return problems.filter(({ file, oid }) => !paths.has(file) && !withHeader.has(oid));
}
