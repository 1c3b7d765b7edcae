/** The words by which task lists name their columns and labels, in both languages. */
import { fold } from '../markdown/inline';
import { namesOf } from '../sections';

const CRITERIA = new RegExp(
  [
    '^(?:criteria|criterion|criterios?|acceptance(?: checklist| scenarios)?|aceite|ac|done when|pronto quando)$',
    '^(?:\\S+ ){0,3}(?:(?:acceptance|success|exit|completion|done|test|validation|verification) criteri(?:a|on)' +
      '|definition of (?:done|ready)|dod)(?: checklist| (?:for|per|by|of) .*| \\S*\\d.*)?$',
    '^(?:\\S+ ){0,3}(?:criterios? de (?:aceite|aceitacao|sucesso|saida|conclusao|pronto)|definicao de (?:pronto|feito))\\b',
    '^(?:(?:acceptance|success) criteria|definition of done) ',
    '^criteri(?:a|os) (?:for|per|para|por) ',
  ].join('|'),
);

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
  criteria: [CRITERIA],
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

/** `Acceptance criteria`, `Phase 2: exit criteria` or `DoD (all tasks)`, but not `Search criteria`. */
export function namesCriteria(words: string): boolean {
  const parts = words.slice(0, 200).split(/[:()/&—–]| - | and | e /);
  return parts.some((part) => CRITERIA.test(fold(part).replace(/^(?:\d+ )+/, '')));
}

export const isCriteriaSection = (words: string): boolean =>
  [...namesOf('Acceptance criteria'), ...namesOf('Definition of Done')].map(fold).includes(fold(words));

export const namesEstimate = (words: string): boolean =>
  /^(?:estimate|estimated (?:time|effort)|estimativa|effort|esforco)$/.test(fold(words));

export const saysNone = (words: string): boolean =>
  /^(?:|n a|na|no|nao|nil|null|nada|(?:none|nothing|nenhuma?|no dep\w+|sem dep\w+)\b.*)$/.test(fold(words));

export const saysDone = (words: string): boolean =>
  /^[✅✔✓☑]/u.test(words) || /^(?:x|yes|sim|done|completed?|merged|feit[ao]|concluid[ao]|pront[ao])$/.test(fold(words));
