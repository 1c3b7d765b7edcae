export type Action = () => Promise<unknown>;

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

export async function time(action: Action): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

export async function repeat<Result>(count: number, action: () => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  while (results.length < count) results.push(await action());
  return results;
}

export const rounded = (value: number, digits = 1): number => Number(value.toFixed(digits));
