/** A repository's set-up and test command, from the files in its top folder. None of them is run. */
import { readFileSync } from 'node:fs';
import path from 'node:path';

export interface Lines {
  setup: string[];
  checks: string[];
}

interface Top {
  names: string[];
  has: (name: string) => boolean;
  /** Empty where there is no such file. */
  read: (name: string) => string;
}

type Toolchain = (top: Top) => Lines | undefined;

interface Manifest {
  packageManager?: unknown;
  scripts?: { test?: unknown };
}

function manifestOf(text: string): Manifest | undefined {
  try {
    return (JSON.parse(text.trim()) as Manifest | null) ?? undefined;
  } catch {
    return undefined;
  }
}

const node: Toolchain = ({ has, read }) => {
  const manifest = manifestOf(read('package.json'));
  if (!manifest) return undefined;
  const [, named, major] = /^(npm|pnpm|yarn)@(\d+)/.exec(String(manifest.packageManager)) ?? [];
  const manager = named ?? (has('pnpm-lock.yaml') ? 'pnpm' : has('yarn.lock') ? 'yarn' : 'npm');
  const isLaterYarn = major === undefined ? has('.yarnrc.yml') : major !== '1';
  const locked: Partial<Record<string, string | false>> = {
    npm: (has('package-lock.json') || has('npm-shrinkwrap.json')) && 'npm ci',
    pnpm: has('pnpm-lock.yaml') && 'pnpm install --frozen-lockfile',
    yarn: has('yarn.lock') && `yarn install ${isLaterYarn ? '--immutable' : '--frozen-lockfile'}`,
  };
  const script = manifest.scripts?.test;
  // npm init writes a script that only says so, and fails.
  const hasTests = typeof script === 'string' && script.trim() !== '' && !script.includes('no test specified');
  return { setup: [locked[manager] || `${manager} install`], checks: hasTests ? [`${manager} test`] : [] };
};

const cargo: Toolchain = ({ has }) =>
  has('Cargo.toml') ? { setup: ['cargo fetch'], checks: ['cargo test'] } : undefined;

const go: Toolchain = ({ has }) =>
  has('go.mod') ? { setup: ['go mod download'], checks: ['go test ./...'] } : undefined;

const python: Toolchain = ({ names, has, read }) => {
  const requirements = names.filter((name) => /^requirements([-_](dev|test))?\.txt$/.test(name));
  const isPackage = has('setup.py') || /^\[(project|build-system)]/m.test(read('pyproject.toml'));
  if (!isPackage && !has('pyproject.toml') && requirements.length === 0) return undefined;
  const hasTests =
    names.some((name) => /^(tests?|test_.*\.py|conftest\.py|pytest\.ini)$/.test(name)) ||
    read('pyproject.toml').includes('pytest');
  const checks = (line: string): string[] => (hasTests ? [line] : []);
  if (has('uv.lock')) return { setup: ['uv sync --frozen'], checks: checks('uv run --with pytest pytest') };
  if (has('poetry.lock')) return { setup: ['poetry install'], checks: checks('poetry run pytest') };
  const wanted = [...requirements.map((name) => `-r ${name}`), ...(isPackage ? ['-e .'] : []), 'pytest'];
  return {
    setup: ['python3 -m venv .venv', `.venv/bin/pip install ${wanted.join(' ')}`],
    checks: checks('.venv/bin/python -m pytest'),
  };
};

const make: Toolchain = ({ read }) => {
  const rules = read('GNUmakefile') || read('makefile') || read('Makefile');
  const target = ['test', 'check'].find((name) =>
    new RegExp(`^([\\w-]+ +)*${name}( +[\\w-]+)* *:(?!:?=)`, 'm').test(rules),
  );
  return target === undefined ? undefined : { setup: [], checks: [`make ${target}`] };
};

/** Those of the first toolchain that has tests. Make comes last, and may need another's set-up. */
export function linesFor(root: string, names: string[]): Lines {
  const has = (name: string): boolean => names.includes(name);
  function read(name: string): string {
    try {
      return has(name) ? readFileSync(path.join(root, name), 'utf8') : '';
    } catch {
      return '';
    }
  }
  const found = [node, cargo, go, python, make].flatMap((toolchain) => toolchain({ names, has, read }) ?? []);
  const tested = found.find(({ checks }) => checks.length > 0);
  return { setup: (tested?.setup.length ? tested : found[0])?.setup ?? [], checks: tested?.checks ?? [] };
}
