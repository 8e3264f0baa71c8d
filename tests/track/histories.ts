// Builds file histories from short texts, in a real object store. "a b" stands for the two lines "a" and "b".

import { ObjectStore } from "../../lib/git/object_store.ts";
import { openRepository } from "../../lib/git/repository.ts";
import { Sandbox } from "../support/sandbox.ts";

/** Runs `check` on each row of `rows` as a step of one test, so that they share a store. A row starts with its name. */
export function table(name, rows, check) {
  Deno.test(name, async (test) => {
    using box = new Sandbox();
    const repository = await openRepository(box.repo({}).root, { env: box.env });
    const texts = new Texts(new ObjectStore(`${box.folder}/store`, repository));
    for (const [title, ...row] of rows) await test.step(title, () => check(texts, ...row));
  });
}

class Texts {
  constructor(store) {
    this.store = store;
  }

  /** Null is a missing file, bytes are stored as they are, and a text that ends in "*" is executable. */
  async versions(texts) {
    const bytesOf = (text) => {
      if (text instanceof Uint8Array) return text;
      const words = (text ?? "").split(/[ *]/).filter(Boolean);
      return new TextEncoder().encode(words.map((word) => `${word}\n`).join(""));
    };
    const oids = await this.store.writeBlobs(texts.map(bytesOf));
    return texts.map((text, index) => {
      if (text === null) return null;
      return { mode: text.at(-1) === "*" ? "100755" : "100644", oid: oids[index] };
    });
  }

  /** Each edit is `[actor, text]`. */
  async history([base, ...edits], path = "a.txt") {
    const [first, ...later] = await this.versions([base, ...edits.map(([, text]) => text)]);
    return { path, base: first, edits: edits.map(([actor], index) => ({ step: index + 1, actor, to: later[index] })) };
  }

  /** The reverse of `versions`. */
  async textsOf(versions) {
    const blobs = await this.store.readBlobs(versions.flatMap((version) => version?.oid ?? []));
    return versions.map((version) => {
      if (!version) return null;
      const bytes = blobs.get(version.oid);
      if (bytes.includes(0)) return Uint8Array.from(bytes);
      const text = new TextDecoder().decode(bytes).trimEnd().replaceAll("\n", " ");
      return version.mode === "100755" ? `${text}*` : text;
    });
  }

  /** The reverse of `history`. */
  async describe(file) {
    if (!file) return undefined;
    const [base, ...later] = await this.textsOf([file.base, ...file.edits.map(({ to }) => to)]);
    return [base, ...file.edits.map(({ actor }, index) => [actor, later[index]])];
  }
}

export function binary(byte) {
  return new Uint8Array([0, byte]);
}
