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
  const own = namesIn(`${home}/profiles`).filter((file) => /\.jsonc?$/.test(file));
  const idOf = (file: string) => file.replace(/\.jsonc?$/, "");
  const ownFile = own.find((file) => idOf(file) === name);
  const builtIn = BUILT_IN.get(name.toLowerCase());
  const file = ownFile ? `${home}/profiles/${ownFile}` : !builtIn && exists(path) && !isFolder(path) ? path : undefined;
  const text = file
    ? readText(file, { what: "profile", hint: "Check its path", maxBytes: LIMITS.configBytes })
    : builtIn;
  if (text === undefined) {
    throw new Failure("usage", `Unknown profile "${name}"`, chooseFrom(name, [...BUILT_IN.keys(), ...own.map(idOf)]));
  }

  // A misspelt key would quietly drop a requirement.
  const format = v.strictObject({ ...ProfileSchema.entries, $schema: v.optional(v.string()) });
  const parsed = v.safeParse(format, { id: idOf(name), ...new JsoncDocument(file ?? name, text).value }, {
    abortEarly: true,
  });
  if (!parsed.success) {
    throw new Failure(
      "usage",
      `${file} is not a profile: ${describeIssue(parsed.issues[0])}`,
      `Its keys are ${Object.keys(ProfileSchema.entries).join(", ")}`,
    );
  }
  const unknown = parsed.output.reviewers.find((reviewer) =>
    typeof reviewer === "string" && !BUILT_IN_REVIEWERS.some((id) => id === reviewer)
  );
  if (unknown) {
    throw new Failure(
      "usage",
      `${file} names the unknown reviewer "${unknown}"`,
      chooseFrom(String(unknown), BUILT_IN_REVIEWERS),
    );
  }
  return v.parse(ProfileSchema, parsed.output);
}
