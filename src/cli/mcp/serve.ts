import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { remark } from '../output';
import { greet, relay } from './relay';
import { keepLive, takeSeat, type SeatOptions } from './seat';

/** Serves one client until it leaves. */
export async function serveAgent(options: SeatOptions): Promise<void> {
  const gone = departure();
  const { client, leave } = await takeSeat(options);
  try {
    const greeting = await greet(client);
    serveStdio(() => relay(client, greeting), { onerror: ({ message }) => remark(`sluice: ${message}`) });
    await Promise.race([gone, keepLive(client)]);
  } finally {
    await leave();
  }
}

/** Clients leave by closing a pipe, or with a signal. Either way there is still a token to revoke. */
function departure(): Promise<unknown> {
  return new Promise((resolve) => {
    process.stdin.once('end', resolve).once('close', resolve);
    process.stdout.removeAllListeners('error').on('error', resolve);
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.once(signal, resolve);
  });
}
