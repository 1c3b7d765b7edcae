/** The words by which task lists name their columns and labels, in both languages. */
import { fold, withoutShortcodes } from '../markdown/inline';
import { namesOf } from '../sections';

const NAME = [
  '(?:acceptance|success|exit|completion|done|test|validation|verification) criteri(?:a|on)',
  'acceptance (?:checklist|scenarios)|definition of (?:done|ready)|dod',
  'criterios? de (?:aceite|aceitacao|sucesso|saida|conclusao|pronto)|definicao de (?:pronto|feito)',
].join('|');
/** Among other words, these mean other things: `Search criteria`, `Testing & Acceptance`, `AC/DC`. */
const SHORT_NAME = 'criteria|criterion|criterios?|acceptance|aceite|ac|done when|pronto quando';
/** Words that only say whose criteria they are. */
const SCOPE = String.raw`[a-z]*\d+[a-z]?|t|us|overall|global|general|geral|gerais|common|shared|final|key|independent|throughout|checklist|user|story|task|phase|sprint|milestone|feature|epic|project|release|mvp`;
const WHOSE = '(?:for|per|by|of|para|por|d[aeo]s?) .*';

const CRITERIA = new RegExp(`^(?:(?:${SCOPE}) ){0,4}(?:${NAME})(?: (?:${SCOPE})){0,4}(?: ${WHOSE})?$`);
const SHORT_CRITERIA = new RegExp(`^(?:${SHORT_NAME}|criteri(?:a|os) (?:for|per|para|por) .*)$`);
const MENTION = new RegExp(String.raw`\b(?:${NAME})\b`);
const REMARK = /[:()—–]| - /;
const JOINER = /[/&]| and | e /;

/** In order of preference: a table with a Title column keeps its Description for the prompt. */
const COLUMNS = {
  id: [/^(?:(?:task|tarefa) )?id(?: da tarefa)?$/, /^(?:task|tarefa)$/, /^(?:key|code|codigo|identificador|ref|no?|)$/],
  title: [
    /^(?:task )?(?:title|titulo|name|nome)\b/,
    /^(?:tasks?|tarefas?|summary|resumo|item)$/,
    /^descri(?:ption|cao)/,
  ],
  dependencies: [/^(?:depend|deps?\b|blocked by|bloquead[ao] por|pre ?requisit|predecessor)/],
  estimate: [/^(?:estimat|est\b|effort|esforco)/, /^(?:size|tamanho|(?:story )?points|pontos)/],
  status: [/^(?:status|state|estado|situacao|done|feit[ao]|concluid[ao])$/],
  criteria: [SHORT_CRITERIA, MENTION],
};

export type Columns = Partial<Record<keyof typeof COLUMNS, number>>;

/** Where each known column stands in a table's header. */
export function columnsOf(header: string[]): Columns {
  const words = header.map((cell) => fold(cell.slice(0, 100)));
  const taken = new Set<number>();
  const take = (patterns: RegExp[]): number | undefined => {
    const at = patterns
      .map((pattern) => words.findIndex((word, column) => !taken.has(column) && header[column] && pattern.test(word)))
      .find((column) => column >= 0);
    if (at !== undefined) taken.add(at);
    return at;
  };
  return {
    // First, because a Task column holds the id only where another column holds the title.
    title: take(COLUMNS.title),
    id: take(COLUMNS.id),
    dependencies: take(COLUMNS.dependencies),
    estimate: take(COLUMNS.estimate),
    status: take(COLUMNS.status),
    criteria: take(COLUMNS.criteria),
  };
}

const partsOf = (words: string): string[] => withoutShortcodes(words.slice(0, 200)).split(REMARK);

const unnumbered = (words: string): string => fold(words).replace(/^(?:\d+ )+/, '');

/** `Acceptance`, `Phase 2: exit criteria` or `DoD & checks`, but not `Verify acceptance criteria`. */
export function namesCriteria(words: string): boolean {
  const parts = partsOf(words);
  const [first = ''] = parts;
  const names = [...parts, ...first.split(JOINER, 1)];
  return SHORT_CRITERIA.test(unnumbered(first)) || names.some((name) => CRITERIA.test(unnumbered(name)));
}

/** `Login acceptance criteria` and `Verify acceptance criteria` look alike, and only one of them heads tasks. */
export const mentionsCriteria = (words: string): boolean =>
  partsOf(words).some((part) => MENTION.test(fold(part)) || SHORT_CRITERIA.test(unnumbered(part)));

export const isCriteriaSection = (words: string): boolean =>
  [...namesOf('Acceptance criteria'), ...namesOf('Definition of Done')].map(fold).includes(fold(words));

export const namesEstimate = (words: string): boolean =>
  /^(?:estimate|estimated (?:time|effort)|estimativa|effort|esforco)$/.test(fold(words));

export const saysNone = (words: string): boolean =>
  /^(?:|n a|na|no|nao|nil|null|nada|(?:none|nothing|nenhuma?|no dep\w+|sem dep\w+)\b.*)$/.test(fold(words));

export const saysDone = (words: string): boolean =>
  /^[✅✔✓☑]/u.test(words) || /^(?:x|yes|sim|done|completed?|merged|feit[ao]|concluid[ao]|pront[ao])$/.test(fold(words));
