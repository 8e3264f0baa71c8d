// What is taken for a secret, and what is not.

import assert from "node:assert/strict";
import { Redactor } from "../../lib/store/redaction.ts";

const redactor = new Redactor({
  NPM_TOKEN: "plain-words",
  TOKENIZERS_PARALLELISM: "warning",
  TOKEN_FILE: "/etc/hosts",
  PWD: "/usr/src",
});
const keyBlock = (edge) => `-----${edge} RSA PRIVATE ${"KEY"}-----`;

Deno.test("secrets are redacted by shape and by value", () => {
  const cases = {
    [`key sk-ant-${"x1".repeat(12)}.`]: "key #.",
    [`a\n${keyBlock("BEGIN")}\nMIIE\n${keyBlock("END")}\nb`]: "a\n#\nb",
    [`cut short ${keyBlock("BEGIN")}\nMIIE`]: "cut short #",
    [`postgres://app:${"p@ss"}@db.example.com/x`]: "postgres://app:#@db.example.com/x",
    "DB_PASSWORD=hunter&next=1": "DB_PASSWORD=#&next=1",
    '{"api_key": "two words"}': '{"api_key": "#"}',
    "  password: hunter": "  password: #",
    "logged in with token: abc123 today": "logged in with token: # today",
    "tool --access-token abcdef --verbose": "tool --access-token # --verbose",
    "Authorization: Basic dXNlcg==": "Authorization: Basic #",
    "sent Bearer abc.def-1": "sent Bearer #",
    "export STRIPE_KEY=abcdef; run": "export STRIPE_KEY=#; run",
    "curl -u admin:hunter example.com": "curl -u admin:# example.com",
    [`key.pem:2:${"aB3+".repeat(16)}`]: "key.pem:2:#",
    "it said plain-words twice": "it said # twice",
  };
  for (const [text, expected] of Object.entries(cases)) {
    assert.equal(redactor.text(text), expected.replace("#", "[REDACTED]"));
  }
});

Deno.test("ordinary prose is left alone", () => {
  const prose = [
    "Unexpected token: expected a name",
    "SyntaxError: Unexpected token: '}'",
    "The password must be longer, and the secret is safe",
    "the bearer of bad news uses Bearer authentication",
    `sha256: ${"0a".repeat(32)}`,
    "docker run -u 1000:1000 image",
    "the --token flag is required",
    "Type '{ token: string; }' is not assignable",
    "src/token.ts:12:3 if (token === other)",
    "see https://example.com:8080/a@b, warning in /etc/hosts and /usr/src",
  ];
  for (const text of prose) assert.equal(redactor.text(text), text);
});
