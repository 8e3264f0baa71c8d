// The folder of a repository's facts: one file each, never changed, with a digest of its content in its name.
//
// A name is NUMBER.KIND.LAST_FINDING.DIGEST.json. So the order of the facts, and the ids that findings have used up,
// outlast any damage to what is inside the files.

import * as v from "valibot";
import { digestText } from "../digest.ts";
import { exists, inspectPath, namesIn, remove } from "../disk.ts";
import { Failure, reasonOf } from "../failure.ts";
import { NewerFormat, PRIVATE_FOLDER, writeAtomically, writeDurably } from "../store/files.ts";
import { ContentItemSchema } from "../store/formats/content.ts";
import { type Fact, FactIndexSchema, FactSchema } from "../store/formats/evidence.ts";

const SET_ASIDE = ".damaged";
const NAME = /^((\d+)\.([a-z-]+)\.(\d+)\.([0-9a-f]{16})\.json)(\.damaged)?$/;

const HEAD_BYTES = 64 * 1024;
const HeadSchema = v.object({ worktree: v.string(), changes: v.array(ContentItemSchema) });
export type FactHead = v.InferOutput<typeof HeadSchema>;

export interface FactFile {
  name: string;
  number: number;
  kind: string;
  lastFindingNumber: number;
  digest: string;
  /** A writing command has found it damaged or missing, and has warned of that. */
  isSetAside: boolean;
}

export function parseFactName(fileName: string): FactFile | undefined {
  const [, name, number, kind, lastFinding, digest, setAside] = NAME.exec(fileName) ?? [];
  if (!name || !kind || !digest) return undefined;
  return { name, number: Number(number), kind, lastFindingNumber: Number(lastFinding), digest, isSetAside: !!setAside };
}

async function shortDigest(text: string): Promise<string> {
  return (await digestText(text)).slice(-16);
}

export class FactFiles {
  readonly folder: string;
  readonly #indexPath: string;

  constructor(evidencePath: string) {
    this.folder = `${evidencePath}/facts`;
    this.#indexPath = `${evidencePath}/index.json`;
  }

  list(): FactFile[] {
    return namesIn(this.folder).flatMap((name) => parseFactName(name) ?? []);
  }

  /** Undefined when the file is gone, or is not what was written. */
  async read({ name, digest }: FactFile): Promise<Fact | undefined> {
    const text = readIfThere(`${this.folder}/${name}`);
    if (text === undefined || await shortDigest(text) !== digest) return undefined;
    const parsed = v.safeParse(FactSchema, JSON.parse(text), { abortEarly: true });
    if (parsed.success) return parsed.output;
    // It is whole, so it is the format that this release does not know, and what it says cannot be passed over.
    throw new NewerFormat("broken", `${this.folder}/${name} is from a later release`, "Upgrade rereview");
  }

  sizeOf({ name }: FactFile): number {
    return inspectPath(`${this.folder}/${name}`)?.size ?? 0;
  }

  /**
   * What a fact is about, from the start of its file, where that comes before `kind`. No digest vouches for it, so it may
   * decide whether to open the fact, and nothing else. Undefined for any trouble, which `read` then deals with.
   */
  readHead({ name }: FactFile): FactHead | undefined {
    try {
      using file = Deno.openSync(`${this.folder}/${name}`);
      const bytes = new Uint8Array(HEAD_BYTES);
      const text = new TextDecoder().decode(bytes.subarray(0, file.readSync(bytes) ?? 0));
      const [head] = text.split(',"kind":', 1);
      return v.parse(HeadSchema, JSON.parse(`${head}}`));
    } catch {
      return undefined;
    }
  }

  async write(
    fact: Fact,
    { number, lastFindingNumber }: Pick<FactFile, "number" | "lastFindingNumber">,
  ): Promise<FactFile> {
    const text = `${JSON.stringify(fact)}\n`;
    const digest = await shortDigest(text);
    const name = `${String(number).padStart(6, "0")}.${fact.kind}.${lastFindingNumber}.${digest}.json`;
    Deno.mkdirSync(this.folder, PRIVATE_FOLDER);
    // A reading or a gate run that a power cut takes is simply made again. Nobody would repeat a ruling.
    const write = fact.kind === "ruling" ? writeDurably : writeAtomically;
    write(`${this.folder}/${name}`, text);
    return { name, number, kind: fact.kind, lastFindingNumber, digest, isSetAside: false };
  }

  /** Leaves a file that keeps the lost fact's place in the order. */
  setAside({ name }: FactFile): void {
    const path = `${this.folder}/${name}`;
    Deno.mkdirSync(this.folder, PRIVATE_FOLDER);
    if (exists(path)) Deno.renameSync(path, path + SET_ASIDE);
    else writeAtomically(path + SET_ASIDE, "");
  }

  remove({ name }: FactFile): void {
    remove(`${this.folder}/${name}`);
  }

  /** Each fact's keys, by its name. Empty if the index is damaged, and it is then rebuilt from the facts. */
  async readIndex(): Promise<Record<string, string>> {
    const text = readIfThere(this.#indexPath) ?? "";
    const [, digest, rest] = /^\{"digest":"([0-9a-f]{16})",([^]*)$/.exec(text) ?? [];
    if (rest === undefined || await shortDigest(`{${rest}`) !== digest) return {};
    const parsed = v.safeParse(FactIndexSchema, JSON.parse(text));
    return parsed.success ? parsed.output.keys : {};
  }

  async writeIndex(keys: Record<string, string>): Promise<void> {
    const text = JSON.stringify({ schema: 2, keys });
    writeAtomically(this.#indexPath, `{"digest":"${await shortDigest(text)}",${text.slice(1)}`);
  }
}

function readIfThere(path: string): string | undefined {
  try {
    return Deno.readTextFileSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw new Failure("broken", `Cannot read ${path}: ${reasonOf(error)}`, "Fix its permissions, or delete it");
  }
}
