import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { unusedPort } from '../support/processes';
import { waitFor } from '../support/wait';

/** Someone's endpoint on loopback. Like a real one, it takes only what the library verifies. */
export class Receiver {
  readonly secret = `whsec_${randomBytes(32).toString('base64')}`;
  /** Every verified request, taken or not. */
  readonly requests = [];
  readonly taken = [];
  /** Gives the status and the headers, or nothing, to hang. */
  answer = (_event) => [204];
  port;

  readonly #server = http.createServer(async (request, response) => {
    const body = await text(request);
    let event;
    try {
      event = new Webhook(this.secret).verify(body, request.headers);
    } catch {
      return void response.writeHead(401).end();
    }
    this.requests.push({ event, path: request.url, headers: request.headers });
    const answer = this.answer(event);
    if (answer?.[0] < 300) this.taken.push(event);
    if (answer) response.writeHead(...answer).end();
  });

  get url() {
    return `http://127.0.0.1:${this.port}/hook`;
  }

  async up() {
    await once(this.#server.listen((this.port ??= await unusedPort()), '127.0.0.1'), 'listening');
  }

  async down() {
    if (!this.#server.listening) return;
    const closed = once(this.#server.close(), 'close');
    this.#server.closeAllConnections();
    await closed;
  }

  /** A subject's events, each once, as soon as the last of them passes. */
  eventsOf(subject, isLast) {
    const events = () =>
      new Map(this.taken.filter((event) => event.subject === subject).map((event) => [event.id, event]));
    return waitFor(
      () => [...events().values()],
      (all) => all.some(isLast),
    );
  }
}
