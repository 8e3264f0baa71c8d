// Reads Checkstyle's XML, which many other linters can write too.

import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { reasonOf } from "../../failure.ts";
import { documentOf, type Parser, position, withSeverity, WrongShape } from "./parser.ts";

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

function readXml(text: string): XmlElement | null {
  try {
    return parseXml(text).root;
  } catch (error) {
    throw new WrongShape(`it is not XML: ${reasonOf(error)}`);
  }
}

function descendants(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.filter((child) => child instanceof XmlElement)
    .flatMap((child) => child.name === name ? [child] : descendants(child, name));
}
