import { spawnSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Command, Option } from 'commander';
import { LIMITS } from '../../domain/limits';
import { Failure } from '../errors';
import { withExamples } from '../help';
import { jsonOption, type Options } from '../options';
import { printJson, printLines, remark } from '../output';
import { nextSection } from '../views/next';
import { settingsText, type Choices } from './settings-text';

const FILE = 'sluice.yaml';

export function initCommand(): Command {
  const planner = new Option('--planner <name>', 'Who writes the stages: drafts from a template, or a person');
  const language = new Option('--language <code>', 'The language of generated documents');
  const command = new Command('init')
    .description(`Write a commented ${FILE} for the current repository`)
    .option('--project <name>', "The project's name, by default that of the remote or the folder")
    .addOption(planner.choices(['template', 'manual']).default('template'))
    .addOption(language.choices(['en', 'pt']).default('en'))
    .option('--force', `Replace a ${FILE} that is there`)
    .addOption(jsonOption());
  return withExamples(command, 'init', 'init --planner manual --language pt').action(init);
}

async function init(options: Options & Omit<Choices, 'project'> & { force?: boolean }): Promise<void> {
  const { planner, language, force } = options;
  const project = await idOf(options.project ?? repositoryName());
  const choices = { project, planner, language };
  await writeFile(FILE, settingsText(choices), { flag: force ? 'w' : 'wx' }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EEXIST'
      ? new Failure(`${FILE} is there already; edit it, or replace it with --force`)
      : error;
  });

  if (options.json) printJson({ file: FILE, ...choices });
  else printLines([`Wrote ${FILE}, with the project ${project}.`, ...nextSection(['serve'], {})]);
  if (process.env.SLUICE_CONFIG?.trim()) remark('SLUICE_CONFIG is set, and the service reads the file that it names.');
  if (git('rev-parse', '--show-toplevel') !== undefined && git('check-ignore', '.sluice/') === undefined) {
    remark('Add .sluice/ to .gitignore: the service keeps its database and its secrets there.');
  }
}

/** Nothing where git is missing, fails or has nothing to say. */
function git(...args: string[]): string | undefined {
  const { status, stdout } = spawnSync('git', args, { encoding: 'utf8' });
  return status === 0 ? stdout.trim() || undefined : undefined;
}

function repositoryName(): string {
  const remotes = git('remote')?.split('\n') ?? [];
  const remote = remotes.includes('origin') ? 'origin' : remotes[0];
  const url = remote === undefined ? undefined : git('remote', 'get-url', '--', remote);
  return nameInRemote(url ?? '') || path.basename(git('rev-parse', '--show-toplevel') ?? process.cwd());
}

/** The last part of the path. A user and a password stand before the last `@`, and a token may follow a `?`. */
function nameInRemote(url: string): string {
  const place = url.replace(/^.*@/, '').replace(/[?#].*/, '');
  const name = path.basename(place.replace(/\/?\.git\/*$|\/+$/, '').replaceAll(':', '/'));
  return name.replace(/(%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString());
}

async function idOf(name: string): Promise<string> {
  const { transliterate } = await import('transliteration');
  const id = transliterate(name).replace(/[^\w.-]+/g, '-');
  return id.replace(/^[._-]+|-+$/g, '').slice(0, LIMITS.idChars) || 'default';
}
