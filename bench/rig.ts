import { spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';

export interface Answer {
  id: string;
  status: string;
  token: string;
}

async function sparePort(): Promise<number> {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as net.AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** `sluice serve` as users get it, and beside it a bare worker on the same Temporal. */
export class Rig {
  readonly #folder = mkdtempSync(path.join(os.tmpdir(), 'sluice-bench-'));
  readonly #children: ChildProcess[] = [];
  readonly #agent = new http.Agent({ keepAlive: true });
  #token: string = randomUUID();
  #port = 0;

  /** Gives a client of that Temporal. */
  async start(): Promise<Client> {
    this.#port = await sparePort();
    const temporalPort = String(await sparePort());
    const { PATH, HOME, XDG_CACHE_HOME, SLUICE_TEMPORAL_BIN } = process.env;
    const ours = {
      SLUICE_PORT: String(this.#port),
      SLUICE_TEMPORAL_PORT: temporalPort,
      SLUICE_ADMIN_TOKEN: this.#token,
    };
    const serve = this.#spawn('../cli/main.js', 'serve', { PATH, HOME, XDG_CACHE_HOME, SLUICE_TEMPORAL_BIN, ...ours });
    while (!(await this.call('GET', '/readyz').catch(() => false))) {
      if (serve.exitCode !== null) throw new Error('sluice serve did not start');
      await sleep(100);
    }
    this.#token = (await this.call('POST', '/v1/tokens', { name: 'bench', role: 'maintainer' })).token;

    const address = `127.0.0.1:${temporalPort}`;
    this.#spawn('bare-worker.js', address, {});
    return new Client({ connection: await Connection.connect({ address }) });
  }

  /** Anything but a verdict that accepts is an error, so no refusal is ever timed. */
  async call(method: string, route: string, body?: object): Promise<Answer> {
    const headers = { authorization: `Bearer ${this.#token}`, 'content-type': 'application/json' };
    const request = http.request({
      host: '127.0.0.1',
      port: this.#port,
      path: route,
      method,
      headers,
      agent: this.#agent,
    });
    const [response] = (await once(request.end(JSON.stringify(body)), 'response')) as [http.IncomingMessage];
    const answer = await json(response);
    if (response.statusCode === 200 || response.statusCode === 201) return answer as Answer;
    throw new Error(`${method} ${route} gave ${response.statusCode}: ${JSON.stringify(answer)}`);
  }

  async stop(): Promise<void> {
    this.#agent.destroy();
    for (const child of this.#children.toReversed()) if (child.kill()) await once(child, 'exit');
    rmSync(this.#folder, { recursive: true });
  }

  #spawn(script: string, argument: string, env: NodeJS.ProcessEnv): ChildProcess {
    const args = [path.join(__dirname, script), argument];
    const child = spawn(process.execPath, args, { cwd: this.#folder, env, stdio: ['ignore', 'ignore', 'inherit'] });
    this.#children.push(child);
    return child;
  }
}
