const MINUTE_MS = 60_000;

export interface Warning {
  word: 'WARN' | 'WRAP_UP';
  left_ms: number;
}

const WARNINGS: Warning[] = [
  { word: 'WARN', left_ms: 10 * MINUTE_MS },
  { word: 'WARN', left_ms: 5 * MINUTE_MS },
  { word: 'WRAP_UP', left_ms: MINUTE_MS },
];

/** The warnings that a time budget has room for. One of under a minute starts with `WRAP_UP`. */
export const warningsFor = (timeout_ms: number): Warning[] =>
  WARNINGS.filter(({ word, left_ms }) => word === 'WRAP_UP' || left_ms <= timeout_ms);
