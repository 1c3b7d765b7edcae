/** The library holds one set of rules and one proxy for its whole process, so this is called in a keeper. */
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { nodeCommand } from '../process/programs';
import { ENTRY_VARIABLE, isLoopback, type Confinement, type Entry } from './confinement';

/** The library lets every sandbox write there, where one agent could leave files for another. */
const SHARED_TEMPORARY = '/tmp/claude';

export interface Confined {
  command: string[];
  variables: Record<string, string>;
  tidy: () => Promise<void>;
}

/** On Linux the library mounts the readable over the writable, so a folder that holds something writable is given in parts. */
function around(writable: string[], folder: string): string[] {
  if (!writable.some((inner) => inner.startsWith(`${folder}/`))) return [folder];
  return readdirSync(folder).flatMap((name) => around(writable, path.join(folder, name)));
}

export async function confine(command: string[], confinement: Confinement): Promise<Confined | { missing: string }> {
  const { hidden, readable, writable, readOnly, hosts, closed, temporary } = confinement;
  // The library would take it for a pattern, and hide nothing.
  const pattern = [...hidden, ...readable, ...writable, ...readOnly].find((file) => /[*?[\]]/.test(file));
  if (pattern !== undefined) return { missing: `it cannot hold a path with * ? [ or ], so rename ${pattern}` };
  const parts = process.platform === 'linux' ? readable.flatMap((folder) => around(writable, folder)) : readable;
  const { SandboxManager } = await import('@anthropic-ai/sandbox-runtime');
  if (!SandboxManager.isSupportedPlatform()) return { missing: `there is none for ${process.platform}` };
  const { errors } = SandboxManager.checkDependencies();
  if (errors.length > 0) return { missing: errors.join('; ') };
  await SandboxManager.initialize(
    {
      network: { allowedDomains: hosts, deniedDomains: closed },
      filesystem: {
        denyRead: hidden,
        allowRead: [...parts, ...writable],
        allowWrite: writable,
        denyWrite: [...readOnly, ...(existsSync(SHARED_TEMPORARY) ? [SHARED_TEMPORARY] : [])],
      },
    },
    // It is asked about the hosts that neither list has. A cloud's metadata service is link-local, and never one of them.
    confinement.isOpen && (({ host }) => Promise.resolve(!/^(169\.254\.|\[?(fe80|fd00:ec2|::ffff):)/i.test(host))),
  );
  // Only on Linux has the sandbox a network of its own, in which those ports are free.
  const forwarded =
    process.platform === 'linux' ? hosts.filter((host) => isLoopback(/^(.*):\d+$/.exec(host)?.[1] ?? '')) : [];
  const entry: Entry = { command, forwarded, temporary };
  const inside = `exec ${nodeCommand(path.join(__dirname, 'inside.js'))}`;
  return {
    command: ['/bin/sh', '-c', `exec ${await SandboxManager.wrapWithSandbox(inside)}`],
    variables: { [ENTRY_VARIABLE]: JSON.stringify(entry) },
    tidy: () => SandboxManager.reset(),
  };
}
