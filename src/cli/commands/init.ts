import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { Command, Option } from 'commander';
import { LIMITS } from '../../domain/limits';
import { RUNNERS } from '../../domain/run/agent';
import { either } from '../../domain/text';
import { Failure, UsageError } from '../errors';
import { withExamples } from '../help';
import { jsonOption, type Options } from '../options';
import { onTerminal, printJson, printLines, remark } from '../output';
import { nextSection } from '../views/next';
import { AGENT, settingsText, type Choices } from './settings-text';

const FILE = 'sluice.yaml';
const RUNNER_CHOICES = ['none', ...RUNNERS] as const;

type InitOptions = Options &
  Partial<Pick<Choices, 'planner' | 'runner'>> &
  Pick<Choices, 'language'> & { force?: boolean };

export function initCommand(): Command {
  const runner = new Option(
    '--runner <name>',
    'The kind of agent that writes the stages; asked on a terminal, or else none',
  );
  const planner = new Option('--planner <name>', 'With no agent: drafts from a template (the default), or a person');
  const language = new Option('--language <code>', 'The language of generated documents');
  const command = new Command('init')
    .description(`Write a commented ${FILE} for the current repository`)
    .option('--project <name>', "The project's name, by default that of the remote or the folder")
    .addOption(runner.choices(RUNNER_CHOICES))
    .addOption(planner.choices(['template', 'manual']))
    .addOption(language.choices(['en', 'pt']).default('en'))
    .option('--force', `Replace a ${FILE} that is there`)
    .addOption(jsonOption());
  return withExamples(command, 'init', 'init --runner claude', 'init --planner manual --language pt').action(init);
}

async function init(options: InitOptions): Promise<void> {
  const { language, force } = options;
  const taken = new Failure(`${FILE} is there already; edit it, or replace it with --force`);
  if (!force && existsSync(FILE)) throw taken;
  const runner = await runnerOf(options);
  const planner = options.planner ?? (runner === 'none' ? 'template' : AGENT);
  const project = await idOf(options.project ?? repositoryName());
  const choices = { project, runner, planner, language };
  await writeFile(FILE, settingsText(choices), { flag: force ? 'w' : 'wx' }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EEXIST' ? taken : error;
  });

  const steps = runner === 'none' ? ['serve'] : ['doctor', 'serve'];
  if (options.json) printJson({ file: FILE, ...choices });
  else printLines([`Wrote ${FILE}, with the project ${project}.`, ...nextSection(steps, {})]);
  if (runner === 'command') remark(`Name your program in ${FILE}, at agents.${AGENT}.command.`);
  if (process.env.SLUICE_CONFIG?.trim()) remark('SLUICE_CONFIG is set, and the service reads the file that it names.');
  if (git('rev-parse', '--show-toplevel') !== undefined && git('check-ignore', '.sluice/') === undefined) {
    remark('Add .sluice/ to .gitignore: the service keeps its database and its secrets there.');
  }
}

/** An agent spends the user's money, so it is only ever chosen by them, and never because its program is installed. */
async function runnerOf({ runner, planner, json }: InitOptions): Promise<Choices['runner']> {
  if (planner !== undefined && runner !== undefined && runner !== 'none') {
    throw new UsageError('--planner is for a project with no agent; give it or --runner');
  }
  if (runner !== undefined) return runner;
  if (planner !== undefined || json || !onTerminal() || !process.stdin.isTTY) return 'none';

  remark('An agent can write the stages: claude or codex, with your login, or a command of your own.');
  const prompt = `Which runner: ${either(RUNNER_CHOICES)}? [none] `;
  const lines = createInterface({ input: process.stdin, output: process.stderr, prompt });
  try {
    lines.prompt();
    for await (const line of lines) {
      const chosen = RUNNER_CHOICES.find((name) => name === (line.trim().toLowerCase() || 'none'));
      if (chosen) return chosen;
      lines.prompt();
    }
  } finally {
    lines.close();
  }
  // Ctrl-C and Ctrl-D leave the cursor on the question's line.
  remark('');
  throw new Failure('no runner was chosen, and nothing is written');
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
