import { saysNone } from './vocabulary';

const NUMBER = String.raw`(?:\d+(?:[.,/]\d+)?|½)`;
const UNIT =
  'm|mins?|minut[eo]s?|h|hrs?|hours?|horas?|d|days?|dias?|w|wks?|weeks?|sem|semanas?|sprints?|months?|m[eê]s|meses|' +
  'p|sp|pts?|(?:story )?points?|pontos?';
const AMOUNT = `${NUMBER} ?(?:(?:${UNIT})(?: ?${NUMBER} ?(?:${UNIT})?)?)?`;
const SIZE = 'x{0,2}[sl]|m|pp?|x?gg?|small|medium|large|pequen[ao]|m[eé]di[ao]|grande|half a day|meio dia';
const ESTIMATE = new RegExp(
  String.raw`^(?:[~≈<>≤] ?|about |cerca de )?(?:${AMOUNT}(?: ?(?:[-–]|to|a) ?${AMOUNT})?|${SIZE})[+.]?(?: ?\(.*\))?$`,
  'iu',
);
const ESTIMATE_CHARS = 60;

/** A duration, a range of durations, points or a size. */
export const isEstimate = (text: string): boolean => text.length <= ESTIMATE_CHARS && ESTIMATE.test(text);

/** A dash or `none` gives no estimate, and is no fault. A question mark is one. */
export const isUnreadable = (text: string): boolean => !isEstimate(text) && (text.includes('?') || !saysNone(text));
