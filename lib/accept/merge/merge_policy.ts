// Reads what a branch asks of the changes that it takes in. It comes from git's objects and never from the disk, so
// neither a local override nor the change itself has a say in it.

import { dirname, join } from "pathe";
import genericConfig from "../../../adapters/generic/gates.jsonc" with { type: "text" };
import { type Definitions, definitionsOf, differingDefinitions } from "../../config/definitions.ts";
import { normalisePath } from "../../config/glob.ts";
import { formatKeyPath, JsoncDocument } from "../../config/jsonc.ts";
import { CONFIG_FILE, PYTHON_CONFIG_FILE } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { validateConfig } from "../../config/validate.ts";
import { canonicalJson } from "../../digest.ts";
import { Failure } from "../../failure.ts";
import type { ObjectStore } from "../../git/object_store.ts";
import { lookUpInTree } from "../../git/tree_lookup.ts";
import { type Change, MODE } from "../../git/version.ts";
import { LIMITS } from "../../limits.ts";
import { generatedFiles } from "../../snapshot/generated.ts";
import { someOf } from "../../wording.ts";
import type { ChangeToMerge } from "./change.ts";

const LINKS_FOLLOWED = 5;

export interface MergePolicy {
  config: Config;
  definitions: Definitions;
  /** The text of the allowed-signers file. Undefined where no signature is required. */
  signers: string | undefined;
}

export interface PolicyForChange extends MergePolicy {
  /** Evidence counts if it was made under one of these. The first is the policy in force. */
  acceptable: MergePolicy[];
  /** The change's files that no reviewer has to read. */
  generated: ReadonlySet<string>;
  /** How the change itself edits the policy, as in "the gate tests differs". */
  edits: string[];
}

/** With `trustChange`, a change that edits the policy is held to its own version of it. */
export async function policyFor(
  objects: ObjectStore,
  { baseName, baseTip, mergeBase, subject: { value: { changes } } }: ChangeToMerge,
  { trustChange }: { trustChange: boolean },
): Promise<PolicyForChange> {
  const ofBase = await readPolicy(new Texts(objects, baseTip));
  const before = mergeBase === baseTip ? ofBase : await readPolicy(new Texts(objects, mergeBase));
  const isTouched = changes.some(({ path }) => before.sources.has(path));
  const after = isTouched ? await readPolicy(new Texts(objects, mergeBase, changes)) : before;
  const edits = isTouched ? describeEdits(before.policy, after.policy) : [];

  const isOwnInForce = trustChange && edits.length > 0;
  const policy = isOwnInForce ? after.policy : ofBase.policy;
  if (policy instanceof Failure) {
    const where = isOwnInForce ? "this change" : baseName;
    const hint = "Fix it in a change of its own, which a maintainer verifies with --trust-change";
    throw new Failure("usage", `The policy of ${where} cannot be read: ${policy.message}`, hint);
  }
  const generated = await generatedFiles(objects, { base: baseTip, changes }, {
    globs: policy.config.generated,
    except: [...ofBase.sources, ...after.sources],
  });
  const marked = generated.markedByChange;
  if (marked.length > 0) edits.push(`it marks ${someOf(marked)} as generated`);
  return {
    ...policy,
    acceptable: isOwnInForce && !(ofBase.policy instanceof Failure) ? [policy, ofBase.policy] : [policy],
    generated: trustChange ? generated.paths : generated.paths.difference(new Set(marked)),
    edits,
  };
}

function describeEdits(before: MergePolicy | Failure, after: MergePolicy | Failure): string[] {
  if (after instanceof Failure) return [after.message];
  if (before instanceof Failure) return ["it fixes a config that cannot be read"];
  const allOf = ({ config, definitions, signers = "" }: MergePolicy) => ({
    ...definitions,
    "the blocking severity": config.review.block_severity,
    'the section "verify"': canonicalJson(config.verify),
    "the list of allowed signers": signers,
  });
  return differingDefinitions(allOf(before), allOf(after));
}

/** `sources` are the paths that it was read from, or would be if they were there. */
async function readPolicy(texts: Texts): Promise<{ policy: MergePolicy | Failure; sources: ReadonlySet<string> }> {
  try {
    return { policy: await parsePolicy(texts), sources: texts.asked };
  } catch (error) {
    if (!(error instanceof Failure) || error.kind !== "usage") throw error;
    return { policy: error, sources: texts.asked };
  }
}

async function parsePolicy(texts: Texts): Promise<MergePolicy> {
  const configs = await texts.read([CONFIG_FILE, PYTHON_CONFIG_FILE]);
  const name = configs.has(CONFIG_FILE) ? CONFIG_FILE : PYTHON_CONFIG_FILE;
  const document = new JsoncDocument(name, configs.get(name) ?? genericConfig);
  const validated = validateConfig(document.value);
  if ("error" in validated) {
    const { path, problem, hint } = validated.error;
    throw new Failure("usage", `${document.locate(path)}: ${formatKeyPath(path)} ${problem}`, hint);
  }
  const { config } = validated;
  const signersFile = config.verify.allowed_signers && normalisePath(config.verify.allowed_signers);
  const named = [...config.rule_files, ...config.reviewers.map(({ prompt }) => prompt)].map(normalisePath);
  const files = await texts.read(signersFile ? [...named, signersFile] : named);
  const signers = signersFile ? files.get(signersFile) : undefined;
  if (signersFile && signers === undefined) {
    throw new Failure("usage", `verify.allowed_signers names ${signersFile}, which is not committed`, "Commit it");
  }
  const definitions = await definitionsOf({ values: config, effective: document.value }, (path) => files.get(path));
  return { config, definitions, signers };
}

/** The text files of a commit, with some changes over it. */
class Texts {
  readonly asked = new Set<string>();

  constructor(
    private readonly objects: ObjectStore,
    private readonly commit: string,
    private readonly changes: readonly Change[] = [],
  ) {}

  /** Links are followed, as they are on disk. A path that is not there is left out. */
  async read(paths: readonly string[], linksLeft = LINKS_FOLLOWED): Promise<Map<string, string>> {
    const { objects } = this;
    const inCommit = await lookUpInTree(objects.repository, this.commit, paths);
    const files = paths.flatMap((path) => {
      this.asked.add(path);
      const change = this.changes.find((change) => change.path === path);
      const version = change ? change.to : inCommit.get(path);
      return version ? [{ path, ...version }] : [];
    });
    const sizes = await objects.sizes(files.map(({ oid }) => oid));
    for (const { path, oid } of files) {
      const size = sizes.get(oid);
      if (size === undefined) throw new Failure("usage", `${path} is no file, or this clone lacks it`, "Fetch it");
      if (size > LIMITS.configBytes) throw new Failure("usage", `${path} is too large`, "Make it smaller");
    }
    const blobs = await objects.readBlobs(files.map(({ oid }) => oid));

    const texts = new Map<string, string>();
    for (const { path, mode, oid } of files) {
      let text: string | undefined = new TextDecoder().decode(blobs.get(oid)).replace(/\r\n?/g, "\n");
      if (mode === MODE.symlink) {
        const target = join(dirname(path), text);
        text = linksLeft > 0 ? (await this.read([target], linksLeft - 1)).get(target) : undefined;
        if (text === undefined) throw new Failure("usage", `${path} links to no committed file`, "Fix the link");
      }
      texts.set(path, text);
    }
    return texts;
  }
}
