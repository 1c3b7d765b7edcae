import { condition, defineUpdate, setHandler } from '@temporalio/workflow';

/** The floor: an Update that does next to nothing. */
export async function bare(): Promise<void> {
  let count = 0;
  setHandler(defineUpdate('add'), () => ++count);
  await condition(() => false);
}
