/**
 * The first process in a sandbox. The only way out is a proxy, which a plain HTTP client knows nothing of. So each allowed
 * address of this machine is listened on here too, and passed through the proxy, which still decides.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, writeSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { constants } from 'node:os';
import { ENTRY_VARIABLE, type Entry } from './confinement';

const KEEPER = 3;
const NOT_FOUND = 127;

function tunnel(client: net.Socket, address: string, proxy: URL): void {
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { host: address, 'proxy-authorization': `Basic ${login}` };
  const drop = (): void => void client.destroy();
  client.on('error', drop);
  http
    .request({ host: '127.0.0.1', port: proxy.port, method: 'CONNECT', path: address, headers })
    .on('error', drop)
    .on('connect', ({ statusCode }, server, head) => {
      server.on('error', drop);
      client.on('close', () => server.destroy());
      if (statusCode !== 200) return drop();
      client.write(head);
      client.pipe(server).pipe(client);
    })
    .end();
}

async function forward(address: string, proxy: URL): Promise<void> {
  const [, host = '', port] = /^\[?(.*?)]?:(\d+)$/.exec(address) ?? [];
  const server = net.createServer({ allowHalfOpen: true }, (client) => tunnel(client, address, proxy));
  // Two names may stand for one address.
  await once(server.listen(Number(port), host === 'localhost' ? '127.0.0.1' : host), 'listening').catch(
    () => undefined,
  );
}

async function enter(): Promise<void> {
  const { [ENTRY_VARIABLE]: entry = '', ...inherited } = process.env;
  const { command, forwarded, temporary } = JSON.parse(entry) as Entry;
  await Promise.all(forwarded.map((address) => forward(address, new URL(inherited.HTTP_PROXY ?? ''))));
  writeSync(KEEPER, '\n');
  closeSync(KEEPER);

  // The library would also leave private networks to a direct connection, and there is none.
  const direct = process.platform === 'linux' ? 'localhost,127.0.0.1,::1' : '';
  const env = { ...inherited, TMPDIR: temporary, NO_PROXY: direct, no_proxy: direct };
  const [program = '', ...args] = command;
  spawn(program, args, { env, stdio: 'inherit' })
    .on('exit', (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)))
    .on('error', ({ message }) => {
      console.error(`${message}; the sandbox may hide the program`);
      process.exit(NOT_FOUND);
    });
}

void enter();
