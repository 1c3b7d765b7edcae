/** What a sandboxed program may touch. It can read all that is not hidden, and write and reach only what is named. */
export interface Confinement {
  hidden: string[];
  /** Within the hidden. */
  readable: string[];
  writable: string[];
  /** Within the writable. */
  readOnly: string[];
  /** `host`, `*.host` or `host:port`. */
  hosts: string[];
  /** It may reach any other host too. */
  isOpen?: true;
  /** Hosts that it may not reach, whatever `hosts` and `isOpen` say. */
  closed: string[];
  /** Its `TMPDIR`. */
  temporary: string;
}

/** What the first process inside is told. */
export interface Entry {
  command: string[];
  /** Addresses of this machine, as `host:port`, that are to answer inside too. */
  forwarded: string[];
  temporary: string;
}

export const ENTRY_VARIABLE = 'SLUICE_SANDBOX_ENTRY';

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|\[::1])$/.test(host);

export const SANDBOX_REMEDY =
  'On Linux install bubblewrap, socat and ripgrep, and allow user namespaces; sluice doctor checks this. ' +
  'Or set sandbox: off, which lets agents read all that Sluice can.';
