// Puts untrusted text and lists into a prompt.

/** Wraps material in a tag that it cannot close itself: the tag is named after `hash`, a hash of the content. */
export function quoter(hash: string): (name: string, text: string) => string {
  const tag = `data-${hash.slice(-10)}`;
  return (name, text) =>
    `<${tag} name=${JSON.stringify(name)}>\n${text.replaceAll(tag, "(data)").replace(/\n$/, "")}\n</${tag}>`;
}

export function listing(items: readonly object[]): string {
  return items.map((item) => JSON.stringify(item)).join("\n");
}
