// Reads Checkstyle's XML, which many other linters can write too.

import { documentOf, type Parser, position, withSeverity, WrongShape } from "./parser.ts";
import { descendants, readXml } from "./xml.ts";

export const checkstyle: Parser = {
  findingsExitCodes: [1],
  parse(output) {
    const root = readXml(documentOf(output));
    if (root?.name !== "checkstyle") throw new WrongShape(`its root element is <${root?.name}>`);
    const files = descendants(root, "file");
    const found = files.flatMap((file) =>
      descendants(file, "error").map(({ attributes }) =>
        withSeverity(attributes.severity === "ignore" ? "none" : attributes.severity ?? "error", {
          file: file.attributes.name,
          line: position(attributes.line),
          column: position(attributes.column),
          rule: attributes.source || null,
          message: attributes.message ?? "",
        })
      )
    );
    return { found, broken: descendants(root, "exception").length ? "its report holds an exception" : undefined };
  },
};
