// Reads Checkstyle's XML, which many other linters can write too.

import { XmlElement } from "@rgrove/parse-xml";
import { reportStream, xmlIn } from "./notices.ts";
import { type Parser, position, withSeverity, WrongShape } from "./parser.ts";
import { descendants, readXml } from "./xml.ts";

export const checkstyle: Parser = {
  findingsExitCodes: [1],
  parse(output) {
    const root = readXml(xmlIn(reportStream(output)));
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
    if (descendants(root, "exception").length > 0) return { found, broken: "its report holds an exception" };
    refuseOtherChildren(root, "file");
    for (const file of files) refuseOtherChildren(file, "error");
    return { found };
  },
};

/** The format is only a convention, so a tool may put a finding where this reader does not look. */
function refuseOtherChildren(parent: XmlElement, expected: string): void {
  const other = parent.children.filter((child) => child instanceof XmlElement).find(({ name }) => name !== expected);
  if (other) throw new WrongShape(`<${parent.name}> holds <${other.name}>, where <${expected}> belongs`);
}
