/** A sandbox's only way out: an HTTP proxy, and forwarded ports for clients that know no proxy. It runs in the keeper. */
import http from 'node:http';
import type { Duplex } from 'node:stream';
import { formatHost, parseHost, type Destination } from './addresses';
import type { NetworkRules } from './confinement';
import { connect, Refused, requestThrough, routeTo } from './outbound';

/** A client that tries again and again is not to fill the output. */
const MOST_REPORTS = 20;

function join(client: Duplex, server: Duplex): void {
  if (client.destroyed) return void server.destroy();
  server.on('error', () => client.destroy());
  client.on('close', () => server.destroy());
  client.pipe(server).pipe(client);
}

function destinationOf(authority: string, usualPort: number): Destination {
  const parsed = parseHost(authority);
  if (!parsed) throw new Error('the request names no host');
  return { host: parsed.host, port: parsed.port ?? usualPort };
}

export class SandboxProxy {
  readonly #reported = new Set<string>();
  readonly #server = http
    .createServer({ requestTimeout: 0 }, (request, response) => void this.#request(request, response))
    .on('connect', (request: http.IncomingMessage, client: Duplex, head: Buffer) => {
      void this.#tunnel(request.url ?? '', client, head);
    });

  /** Few clients show a proxy's answer, so `report` is told of each refusal too. */
  constructor(
    private readonly rules: NetworkRules,
    private readonly report: (refusal: string) => void,
  ) {}

  accept(client: Duplex): void {
    this.#server.emit('connection', client);
  }

  async forward(client: Duplex, destination: Destination): Promise<void> {
    client.on('error', () => undefined);
    try {
      join(client, await connect(await routeTo(this.rules, destination, 'http'), destination));
    } catch (error) {
      this.#answerTo(error, formatHost(destination));
      client.destroy();
    }
  }

  async #tunnel(authority: string, client: Duplex, head: Buffer): Promise<void> {
    client.on('error', () => undefined);
    try {
      const destination = destinationOf(authority, 443);
      const server = await connect(await routeTo(this.rules, destination, 'https'), destination);
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      server.write(head);
      join(client, server);
    } catch (error) {
      const { status, text } = this.#answerTo(error, authority);
      const length = `Content-Length: ${Buffer.byteLength(text)}`;
      client.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\n${length}\r\n\r\n${text}`);
    }
  }

  async #request(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const fail = (error: unknown): void => {
      if (response.headersSent) return void response.destroy();
      const { status, text } = this.#answerTo(error, request.headers.host ?? '');
      response.writeHead(status, { 'content-type': 'text/plain' }).end(text);
    };
    try {
      const url = new URL(request.url ?? '');
      if (url.protocol !== 'http:') throw new Error('only http is passed on without CONNECT');
      const destination = destinationOf(url.host, 80);
      const route = await routeTo(this.rules, destination, 'http');
      const { 'proxy-authorization': _login, 'proxy-connection': _hop, ...passed } = request.headers;
      const options = { method: request.method, headers: { ...passed, host: url.host, connection: 'close' } };
      const socket = route instanceof URL ? undefined : await connect(route, destination);
      const onward =
        route instanceof URL
          ? requestThrough(route, { ...options, path: url.href })
          : http.request({ ...options, path: url.pathname + url.search, createConnection: () => socket });
      onward.on('error', fail).on('response', (reply) => {
        if ((reply.statusCode ?? 0) < 100) return fail(new Error('its answer has no status'));
        reply.on('error', fail).pipe(response.writeHead(reply.statusCode ?? 0, reply.headers));
      });
      response.on('close', () => onward.destroy());
      request.pipe(onward);
    } catch (error) {
      fail(error);
    }
  }

  #answerTo(error: unknown, authority: string): { status: number; text: string } {
    const { message, code } = error as NodeJS.ErrnoException;
    if (!(error instanceof Refused)) return { status: 502, text: `${authority} does not answer: ${message || code}\n` };
    if (!this.#reported.has(message) && this.#reported.size < MOST_REPORTS) {
      this.#reported.add(message);
      this.report(message);
    }
    return { status: 403, text: `${message}\n` };
  }
}

/** What makes the usual tools use a proxy on this port. */
export function proxyVariables(port: number, javaOptions = ''): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  const direct = 'localhost,127.0.0.1,::1';
  const java = ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
  const names = ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy', 'YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY'];
  return {
    ...Object.fromEntries(names.map((name) => [name, url])),
    NO_PROXY: direct,
    no_proxy: direct,
    NODE_USE_ENV_PROXY: '1',
    JAVA_TOOL_OPTIONS: [javaOptions, ...java, '-Daether.connector.http.useSystemProperties=true'].join(' ').trim(),
  };
}
