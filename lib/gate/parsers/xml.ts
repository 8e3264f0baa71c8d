// The steps that the parsers of XML reports share.

import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { reasonOf } from "../../failure.ts";
import { WrongShape } from "./parser.ts";

export function readXml(text: string): XmlElement | null {
  try {
    return parseXml(text).root;
  } catch (error) {
    throw new WrongShape(`it is not XML: ${reasonOf(error)}`);
  }
}

export function descendants(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.filter((child) => child instanceof XmlElement)
    .flatMap((child) => child.name === name ? [child] : descendants(child, name));
}
