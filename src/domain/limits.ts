/** The limits that callers can meet. Below them, nothing may reach one of Temporal's own. */
export const LIMITS = {
  bodyBytes: 1024 * 1024,
  titleChars: 500,
  textChars: 100_000,
  idChars: 100,
  listItems: 500,
  planTasks: 500,
  planDepth: 20,
  requirements: 1000,
  findings: 100,
  targetChars: 2000,
  boardRows: 20_000,
  boardBytes: 32 * 1024 * 1024,
  defaultPage: 100,
  largestPage: 500,
} as const;
