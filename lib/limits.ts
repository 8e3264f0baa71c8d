// The sizes and counts at which rereview stops, cuts short or forgets.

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
  charterBytes: MIB,
  criteria: 200,
  patternMs: 2000,
  findingsForRules: 1000,
  packetBytes: 4_000_000,
  recordBytes: 256 * MIB,
  blobRetentionDays: 30,
  checkoutRetentionDays: 7,
  baseResults: 32,
  baseResultBytes: 8 * MIB,
  trackedUntrackedFileBytes: 3 * MIB,
  trackedUntrackedBytes: 64 * MIB,
  trackedUntrackedFiles: 5_000,
  hookInputBytes: 16 * MIB,
  transcriptBytes: 256 * MIB,
  importedLineBytes: 4 * MIB,
  importedStringBytes: MIB,
  importedFileBytes: 4 * MIB,
  importedPromptLength: 8000,
  promptsPerChain: 500,
  commitsSearchedForMerge: 200,
} as const;
