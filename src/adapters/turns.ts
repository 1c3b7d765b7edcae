/** Gives a function that runs steps one at a time, in the order of asking. A step's failure is only its own caller's. */
export function takingTurns(): <Result>(step: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (step) => {
    const result = last.then(step);
    last = result.catch(() => undefined);
    return result;
  };
}
