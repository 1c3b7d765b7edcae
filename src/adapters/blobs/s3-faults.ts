/** The SDK's errors, in words that name the cause and the way out. */
import { StoreError } from './content';

const CREDENTIALS = 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE';
const UNREACHED = /\bE(CONN|HOST|NET|NOTFOUND|AI_|PIPE)/;

export const statusOf = (error: unknown): number | undefined =>
  (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;

/** The SDK's error is not kept as the cause, since it can hold the signed request with a session's token. */
export const s3Fault = (store: string, server: string, error: Error): StoreError =>
  new StoreError(`the blob store ${store} cannot be used: ${explain(server, error)}`);

function explain(server: string, error: NodeJS.ErrnoException): string {
  const { name, code, message } = error;
  const status = statusOf(error);
  const [said = ''] = (message || code || name).split('\n');
  if (name === 'NoSuchBucket') return `${server} has no such bucket; create it, or correct SLUICE_BLOBS`;
  if (name === 'CredentialsProviderError') return `there are no credentials (${said}); set ${CREDENTIALS}`;
  if (/^Region (is missing|not accepted)/.test(said) || /PermanentRedirect|AuthorizationHeaderMalformed/.test(name))
    return `${said}; set AWS_REGION to the bucket's region`;
  if (name === 'NotImplemented') return `${server} lacks what Sluice needs (${said}); use one with conditional writes`;
  if (name === 'RequestTimeTooSkewed') return `this machine's clock is far from that of ${server}; set it`;
  if (status === 403 || /Token/.test(name))
    return `${server} refused the credentials (${name}); check ${CREDENTIALS}, and that they may list, read, write and delete there`;
  if (name === 'TimeoutError' && code === undefined)
    return `${server} does not answer in time; check it, and AWS_ENDPOINT_URL`;
  if (UNREACHED.test(code ?? said)) return `${server} does not answer (${said}); start it, or check AWS_ENDPOINT_URL`;
  return `${server} failed${status === undefined ? '' : ` with ${status}`} (${said}); check it, and AWS_ENDPOINT_URL`;
}
