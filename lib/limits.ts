export const MIB = 1024 * 1024;

/** Every stated limit. docs/limits.md says what happens past each. */
export const LIMITS = {
  changedFiles: 50_000,
  storedFileBytes: 32 * MIB,
  parsedOutputBytes: 32 * MIB,
  diagnosticsPerGate: 5_000,
  configBytes: MIB,
  configDepth: 32,
  globAlternatives: 256,
  ruleFileBytes: MIB,
  packetBytes: 4_000_000,
  recordBytes: 256 * MIB,
  blobRetentionDays: 30,
} as const;
