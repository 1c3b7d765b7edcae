/** The fields by which a state names a blob, or a list of them. In a user's text the quotes would be escaped. */
const REFERENCE = /"(?:\w*sha256|assignment|revisions)":\[?(?:"[0-9a-f]{64}",?)+/g;

const hashesIn = (text: string): string[] => text.match(/[0-9a-f]{64}/g) ?? [];

/** The hashes of the blobs that a JSON text needs. */
export const referencesIn = (json: string): string[] => (json.match(REFERENCE) ?? []).flatMap(hashesIn);
