// What secrets look like. Redaction and the secrets gate both use these. Each pattern starts on a fixed word and has
// bounded or disjoint repeats, so that matching stays linear on any output.

export const PROVIDER_TOKENS: readonly (readonly [name: string, pattern: RegExp])[] = [
  ["AWS access key", /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/],
  ["GitHub token", /\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})/],
  ["GitLab token", /\bglpat-[\w-]{20,}/],
  ["Slack token", /\bxox[abeprs]-[A-Za-z0-9-]{10,}/],
  ["Slack webhook", /\bhooks\.slack\.com\/services\/T\w+\/B\w+\/\w{16,}/],
  ["Anthropic key", /\bsk-ant-[\w-]{20,}/],
  ["OpenAI key", /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})/],
  ["Stripe key", /\b[sr]k_(?:live|test)_[A-Za-z0-9]{16,}/],
  ["Google API key", /\bAIza[\w-]{35}/],
  ["npm token", /\bnpm_[A-Za-z0-9]{36}/],
  ["PyPI token", /\bpypi-AgE[\w-]{40,}/],
  ["Hugging Face token", /\bhf_[A-Za-z0-9]{30,}/],
  ["SendGrid key", /\bSG\.[\w-]{22}\.[\w-]{43}/],
  ["JSON web token", /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/],
];

export const KEY_BLOCK_START = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;
export const KEY_BLOCK_END = /-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;

/** Captures what leads up to the password, and the password. */
export const URL_PASSWORD = /(:\/\/[^\s:/@"'`]{0,128}:)([^\s/"'`]{1,256})(?=@[\w[])/;

/** The end of a name that holds a secret. */
export const SECRET_WORD =
  "(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret|signing|auth)[_-]?key)" +
  "(?:[_-](?:key|base|value|\\d{1,3})){0,3}";
