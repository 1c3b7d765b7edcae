const MASK = '***';
/** To hide a shorter value, such as `1` or `true`, would only garble a text. */
const SHORTEST_SECRET = 6;

const hidden = (text: string, secrets: string[]): string =>
  secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);

/** Hides secrets in text, as they are and as JSON writes them. */
export class Masking {
  readonly secrets: string[];

  constructor(secrets: (string | undefined)[]) {
    const values = secrets.flatMap((secret = '') => [secret.trim(), JSON.stringify(secret.trim()).slice(1, -1)]);
    this.secrets = [...new Set(values)]
      .filter(({ length }) => length >= SHORTEST_SECRET)
      .toSorted((a, b) => b.length - a.length);
  }

  with(...more: (string | undefined)[]): Masking {
    return new Masking([...this.secrets, ...more]);
  }

  longerThan(chars: number): Masking {
    return new Masking(this.secrets.filter(({ length }) => length > chars));
  }

  text(text: string): string {
    return hidden(text, this.secrets);
  }

  /** For a file. Latin-1 has a character for each byte, so what is not UTF-8 stays as it is. */
  bytes(bytes: Buffer): Buffer {
    const secrets = this.secrets.map((secret) => Buffer.from(secret).toString('latin1'));
    return Buffer.from(hidden(bytes.toString('latin1'), secrets), 'latin1');
  }

  /** A text that is one of `words`, and no more, stays. */
  json<Value>(value: Value, words: string[] = []): Value {
    return JSON.parse(JSON.stringify(value), (_key, part: unknown) =>
      typeof part === 'string' && !words.includes(part) ? this.text(part) : part,
    ) as Value;
  }

  /** For text that comes in pieces. What may be the start of a secret is held back until the next piece, or the end. */
  stream(): (piece?: string) => string {
    // Longest first, as in a whole text: a secret must not be masked while it may yet be the start of a longer one.
    const filters = this.secrets.map(filterOf);
    return (piece) => filters.reduce((text, filter) => filter(text, piece === undefined), piece ?? '');
  }
}

function filterOf(secret: string): (piece: string, isLast: boolean) => string {
  let held = '';
  return (piece, isLast) => {
    const text = (held + piece).replaceAll(secret, MASK);
    const end = isLast ? text.length : startOf(secret, text);
    held = text.slice(end);
    return text.slice(0, end);
  };
}

/** Where the text's end starts to spell the secret. */
function startOf(secret: string, text: string): number {
  const first = secret.charAt(0);
  let index = text.indexOf(first, text.length - secret.length + 1);
  while (index !== -1 && !secret.startsWith(text.slice(index))) index = text.indexOf(first, index + 1);
  return index === -1 ? text.length : index;
}
