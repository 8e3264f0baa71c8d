// How commands name the config that they used, in JSON and in text.

import type { LoadedConfig } from "../../config/load.ts";

/** The keys with which `validate-config` and `doctor` name a config. */
export function configKeys({ path, hash, ruleHashes, provenance }: LoadedConfig): object {
  return { config: path, config_hash: hash, rule_hashes: ruleHashes, ...provenance };
}

export function configName({ provenance }: LoadedConfig): string {
  return provenance.config_sources.join(" + ") || "the built-in config";
}
