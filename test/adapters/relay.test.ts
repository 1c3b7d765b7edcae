import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { onLoopback } from '../../src/adapters/sandbox/relay';

describe("the API's address inside a sandbox", () => {
  let server, host;

  beforeEach(async () => {
    server = http.createServer(async (request, response) => {
      const { method, url, headers } = request;
      const seen = { method, url, host: headers.host, authorization: headers.authorization, body: await text(request) };
      response.writeHead(409, { 'retry-after': '1' }).end(JSON.stringify(seen));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    // The test's own server, under a name that is not a plain loopback one.
    host = `[::ffff:7f00:1]:${server.address().port}`;
  });

  afterEach(() => server.close().closeAllConnections());

  test('is the same where the API is on plain loopback', async () => {
    const url = `http://127.0.0.1:${server.address().port}`;
    expect(await onLoopback(url)).toBe(url);
  });

  test('is otherwise a relay, which passes on a request and its reply whole', async () => {
    const url = await onLoopback(`http://${host}/sluice`);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/sluice$/);
    const reply = await fetch(`${url}/v1/x?after=2`, { method: 'POST', headers: { authorization: 'a' }, body: 'é' });
    expect([reply.status, reply.headers.get('retry-after')]).toEqual([409, '1']);
    const seen = await reply.json();
    expect(seen).toEqual({ method: 'POST', url: '/sluice/v1/x?after=2', host, authorization: 'a', body: 'é' });
  });

  test('fails a request while the API is away, and serves again when it is back', async () => {
    const url = await onLoopback(`http://${host}`);
    const { port } = server.address();
    await once(server.close(), 'close');
    await expect(fetch(url)).rejects.toThrow('fetch failed');
    await once(server.listen(port, '127.0.0.1'), 'listening');
    expect((await fetch(url)).status).toBe(409);
  });

  test('speaks TLS to an https address, on loopback too', async () => {
    const refused = once(server, 'clientError').then(([error, socket]) => (socket.destroy(), error));
    await expect(fetch(await onLoopback(`https://127.0.0.1:${server.address().port}`))).rejects.toThrow('fetch failed');
    const { rawPacket } = await refused;
    expect(rawPacket[0]).toBe(0x16);
  });
});
