import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import { stringify } from 'safe-stable-stringify';

/**
 * A short fingerprint of JSON values, whatever the order of their keys.
 * Workflows have no `node:crypto`, so the hash is a pure JavaScript one.
 */
export function digest(...values: unknown[]): string {
  return bytesToHex(sha256(stringify(values))).slice(0, 20);
}
