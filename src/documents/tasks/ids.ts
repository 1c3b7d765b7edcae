/** The ids that tasks carry, and those that are made for tasks without one. */
import { digest } from '../../domain/digest';
import { fold, withHyphens } from '../markdown/inline';
import { isRequirement } from '../requirements';
import type { Entry } from './entry';

/** `T012`, `T-01a`, `API-3` or `2.1`. */
export const ID_SHAPE = String.raw`(?:[A-Za-z]{1,10}[-_.]?){0,2}\d{1,9}(?:[.-][A-Z]?\d{1,9}){0,20}[a-z]?`;

const WHOLE_ID = new RegExp(`^${ID_SHAPE}$`);
const OPENING_ID = new RegExp(
  String.raw`^(?:[\p{So}\uFE0F]{1,4} )?(?<word>(?:[Tt]ask|[Tt]arefa) |#)?[\x60[(]?(?<id>${ID_SHAPE})(?<mark>[\x60\].:)]{0,3})(?: [-–—:] | |$)`,
  'u',
);
const SLUG_CHARS = 40;

export const hasIdShape = (word: string): boolean => WHOLE_ID.test(word);

/** The letters that ids of one series share: `t` for `T012`, and none for `2.1`. */
export const seriesOf = (id: string): string => /^[a-z]*/.exec(id.toLowerCase())?.[0] ?? '';

export const cleanId = (text: string): string =>
  withHyphens(text)
    .replace(/[`*]/g, '')
    .trim()
    .replace(/^[#[]|\]?[.:]?$/g, '');

export interface OpeningId {
  id: string;
  rest: string;
  /** `T012` and `2.` can only be ids. `S3` and `404` may be the first word of a title. */
  certain: boolean;
}

export function openingId(text: string): OpeningId | undefined {
  const match = OPENING_ID.exec(withHyphens(text));
  const { word, id, mark = '' } = match?.groups ?? {};
  if (!match || !id || isRequirement(id) || /^US-?\d+$/.test(id)) return undefined;
  const certain =
    word !== undefined || /[.:\]]/.test(mark) || /^(?:t|task)[-_]?\d|^\D*0\d|^\d+(?:\.\d|\))/i.test(id + mark);
  return { id, rest: text.slice(match[0].length), certain };
}

/** An uncertain id is one where the list counts from 1 in its series, or has more like `SHOP-214`. */
export function believedIds(openings: (OpeningId | undefined)[]): (OpeningId | undefined)[] {
  const ids = openings.flatMap((opening) => (opening && !opening.certain ? [opening.id] : []));
  const inSeries = (id: string): boolean =>
    ids.some(
      (other) => seriesOf(other) === seriesOf(id) && (/^\D*1(?!\d)/.test(other) || (other !== id && id.includes('-'))),
    );
  return openings.map((opening) => (opening?.certain || (opening && inSeries(opening.id)) ? opening : undefined));
}

/** Names the entries that have no id after their titles. Other entries count only where they are exact twins. */
export function nameTheRest(entries: Entry[]): void {
  const taken = new Set(entries.map(({ id }) => id));
  for (const entry of entries.filter(({ id }) => id === '')) {
    const words = fold(entry.title.slice(0, SLUG_CHARS)).match(/[a-z0-9]+/g) ?? ['task'];
    const id = `${words.join('-').slice(0, SLUG_CHARS)}-${digest(entry.title, entry.parent?.id).slice(0, 6)}`;
    entry.id = id;
    for (let twin = 2; taken.has(entry.id); twin += 1) entry.id = `${id}-${twin}`;
    taken.add(entry.id);
  }
}
