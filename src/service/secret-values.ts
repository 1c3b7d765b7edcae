/** Tells the values of `env` that are secrets from those that are plain settings, by the name or by the value's shape. */

/** A word of a variable's name. Some are written together with another, as in PGPASSWORD. */
const SECRET_WORD =
  /^(KEYS?|PASS|PWD?|PIN|PAT|JWT|DSN|AUTH|AUTHORIZATION|BEARER|COOKIE|SALT|PEPPER|CREDS?|MNEMONIC|OTP|TOTP)$|(SECRETS?|TOKEN|PASSWORDS?|PASSWD|PASSPHRASE|PASSCODE|CREDENTIALS?|(API|ACCESS|SECRET|PRIVATE|AUTH|APP|LICENSE|MASTER)KEY)$/;

/** After a secret word, such a word says that the value is only about the secret: TOKEN_LIMIT, KEY_FILE. */
const ABOUT_WORD =
  /^(ID|NAME|USER|USERNAME|EMAIL|FILE|PATH|DIR|FOLDER|URL|URI|HOST|PORT|DOMAIN|ENDPOINT|REGION|SOCK|LIMIT|MAX|MIN|COUNT|SIZE|LENGTH|BITS|ROUNDS|BUDGET|TTL|TIMEOUT|EXPIRY|EXPIRES|EXPIRATION|LIFETIME|AGE|TYPE|KIND|MODE|METHOD|SCHEME|FORMAT|ALGORITHM|ALG|PROVIDER|BACKEND|DRIVER|STORE|STRATEGY|POLICY|PREFIX|HEADER|FIELD|ISSUER|AUDIENCE|SCOPES?|VERSION|ENABLED|DISABLED|REQUIRED)$/;

/** Keys that open nothing. */
const PLAIN_KEY = /(^|_)(PUBLIC|PUBLISHABLE|SORT|CACHE|PARTITION|PRIMARY|FOREIGN|ROUTING|PROJECT|OBJECT)_KEYS?$/;

const SWITCH = /^(true|false|enabled?|disabled?|required|optional|default|none)$/i;
const PRIVATE_KEY = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY/;
const PUBLIC_KEY = /^(-----BEGIN [A-Z ]*(CERTIFICATE|PUBLIC KEY)-----|ssh-(rsa|ed25519) |ecdsa-sha2-)/;
const KNOWN_TOKEN =
  /(^|[\s=:"'])((sk|rk)[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|pypi-|hf_|whsec_|AKIA|AIza|eyJ)[\w.-]{16,}/;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@/g;
/** As in a connection string, a query or JSON. */
const PASSWORD_FIELD = /(?:password|passwd|pwd|secret|token|api_?key|accountkey)"?\s*(?:=|:\s*")([^\s;&"]+)/gi;

const SHORTEST_TOKEN = 20;

function hasSecretName(name: string): boolean {
  const upper = name.replace(/([a-z])([A-Z])/g, '$1_$2').toUpperCase();
  const words = upper.split(/[^A-Z]+/);
  const last = words.findLastIndex((word) => SECRET_WORD.test(word));
  return last !== -1 && !PLAIN_KEY.test(upper) && !words.slice(last + 1).some((word) => ABOUT_WORD.test(word));
}

/** Random text keeps changing between digits, capitals and small letters. Names and versions do so only between words. */
function isRandom(text: string): boolean {
  if (text.length < SHORTEST_TOKEN) return false;
  const runs = text.replace(/(?<![A-Z])[A-Z][a-z]{3,}/g, '-').match(/[A-Za-z\d]+/g) ?? [];
  const changes = runs.reduce((sum, run) => sum + (run.match(/[a-z]+|[A-Z]+|\d+/g)?.length ?? 1) - 1, 0);
  return changes >= Math.max(5, text.length / 8) || runs.some(({ length }) => length >= 24);
}

/** Base64 can start with a slash too. */
const isPath = (value: string): boolean =>
  /^(~|\.{1,2})?\//.test(value) && !(/^[A-Za-z\d+/]+=*$/.test(value) && isRandom(value));

const isUrl = (value: string): boolean => /^[a-z][\w+.:-]*:\/\/\S*$/i.test(value);

function hasSecretShape(value: string): boolean {
  // A host's name is no secret, however random. A token may stand before it, or in the path, as in a chat's webhook.
  const words = isUrl(value) ? value.replace(/\/\/([^/@]*@)?[^/?]*/, '/$1').split(/[/?&=@]/) : value.split(/[\s,;"]+/);
  return KNOWN_TOKEN.test(value) || words.some(isRandom);
}

/** What of a variable is secret: nothing, or its value, and with that a password inside it that is not a common word. */
export function secretsIn(name: string, untrimmed: string): string[] {
  const value = untrimmed.trim();
  const passwords = [...value.matchAll(URL_PASSWORD), ...value.matchAll(PASSWORD_FIELD)].map(([, text = '']) => text);
  if (passwords.length > 0) return [value, ...passwords.filter((text) => /^(?=.*\d)(?=.*\D).{8,}$|.{16}/.test(text))];
  if (PRIVATE_KEY.test(value)) return [value];
  if (value === '' || SWITCH.test(value) || PUBLIC_KEY.test(value) || isPath(value)) return [];
  return (hasSecretName(name) && !isUrl(value)) || hasSecretShape(value) ? [value] : [];
}
