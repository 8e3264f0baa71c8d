// Loads an acceptance profile: what kind of work is being accepted, and how it is to be reviewed.

import * as v from "valibot";
import agentSkill from "../../../adapters/profiles/agent-skill.jsonc" with { type: "text" };
import generic from "../../../adapters/profiles/generic.jsonc" with { type: "text" };
import manuscript from "../../../adapters/profiles/manuscript.jsonc" with { type: "text" };
import software from "../../../adapters/profiles/software.jsonc" with { type: "text" };
import specification from "../../../adapters/profiles/specification.jsonc" with { type: "text" };
import { JsoncDocument } from "../../config/jsonc.ts";
import { exists, isFolder, namesIn } from "../../disk.ts";
import { Failure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import { describeIssue, readText } from "../../store/files.ts";
import { type Profile, ProfileSchema } from "../../store/formats/acceptance.ts";
import { BUILT_IN_REVIEWERS } from "../../review/reviewers.ts";
import { chooseFrom } from "../../wording.ts";

const BUILT_IN = new Map(Object.entries({ software, generic, specification, manuscript, "agent-skill": agentSkill }));

/** `name` is a built-in profile, one in `profiles/` in the home, or a file; `path` is that name made absolute. */
export function loadProfile(name: string, { home, path }: { home: string | undefined; path: string }): Profile {
  const ownFiles = namesIn(`${home}/profiles`).filter((file) => /\.jsonc?$/.test(file));
  const ownFile = ownFiles.find((file) => withoutExtension(file) === name);
  if (ownFile) return readProfile(name, `${home}/profiles/${ownFile}`);
  const builtIn = BUILT_IN.get(name.toLowerCase());
  if (builtIn) return parseProfile(builtIn, { name, source: name });
  if (exists(path) && !isFolder(path)) return readProfile(name, path);
  const known = [...BUILT_IN.keys(), ...ownFiles.map(withoutExtension)];
  throw new Failure("usage", `Unknown profile "${name}"`, chooseFrom(name, known));
}

function withoutExtension(file: string): string {
  return file.replace(/\.jsonc?$/, "");
}

function readProfile(name: string, file: string): Profile {
  const text = readText(file, { what: "profile", hint: "Check its path", maxBytes: LIMITS.configBytes });
  return parseProfile(text, { name, source: file });
}

/** `source` is what errors call the text. */
function parseProfile(text: string, { name, source }: { name: string; source: string }): Profile {
  // Unknown keys are refused, since a misspelt one would quietly drop a requirement.
  const format = v.strictObject({ ...ProfileSchema.entries, $schema: v.optional(v.string()) });
  const written = { id: withoutExtension(name), ...new JsoncDocument(source, text).value };
  const parsed = v.safeParse(format, written, { abortEarly: true });
  if (!parsed.success) {
    throw new Failure(
      "usage",
      `${source} is not a profile: ${describeIssue(parsed.issues[0])}`,
      `Its keys are ${Object.keys(ProfileSchema.entries).join(", ")}`,
    );
  }
  const unknown = parsed.output.reviewers.find((reviewer) =>
    typeof reviewer === "string" && !BUILT_IN_REVIEWERS.some((id) => id === reviewer)
  );
  if (unknown) {
    throw new Failure(
      "usage",
      `${source} names the unknown reviewer "${unknown}"`,
      chooseFrom(String(unknown), BUILT_IN_REVIEWERS),
    );
  }
  return v.parse(ProfileSchema, parsed.output);
}
