// Keeps the texts of prompts and edits on the disk until they are needed, so that memory does not grow with them.

import { expectGarbage } from "../../process/garbage.ts";

/** Where one value lies in the spool. */
export interface Spooled<T> {
  at: number;
  length: number;
  /** Never set. It only carries the type. */
  value?: T;
}

export class Spool implements Disposable {
  readonly #file: Deno.FsFile;
  #size = 0;

  constructor(path: string) {
    this.#file = Deno.openSync(path, { read: true, write: true, createNew: true, mode: 0o600 });
    // The texts are not redacted. A file that has no name is gone with the process, however that ends.
    Deno.removeSync(path);
  }

  put<T>(value: T): Spooled<T> {
    const bytes = new TextEncoder().encode(JSON.stringify(value));
    const at = this.#file.seekSync(this.#size, Deno.SeekMode.Start);
    for (let done = 0; done < bytes.length;) done += this.#file.writeSync(bytes.subarray(done));
    this.#size += bytes.length;
    return { at, length: bytes.length };
  }

  get<T>({ at, length }: Spooled<T>): T {
    expectGarbage(length);
    const bytes = new Uint8Array(length);
    this.#file.seekSync(at, Deno.SeekMode.Start);
    for (let done = 0; done < length;) {
      const read = this.#file.readSync(bytes.subarray(done));
      if (read === null) throw new Error("the spool ends inside a value");
      done += read;
    }
    return JSON.parse(new TextDecoder().decode(bytes));
  }

  [Symbol.dispose](): void {
    this.#file.close();
  }
}
