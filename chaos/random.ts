import { createHash } from 'node:crypto';

/** Seeded choices. Each party has a stream of its own, so that its choices do not depend on how the parties interleave. */
export class Random {
  #drawn = 0;

  constructor(private readonly seed: string) {}

  streamOf(party: string): Random {
    return new Random(`${this.seed}/${party}`);
  }

  /** A whole number from 0, and less than `limit`. */
  below(limit: number): number {
    return createHash('sha256').update(`${this.seed}#${this.#drawn++}`).digest().readUInt32BE() % limit;
  }

  oneIn(times: number): boolean {
    return this.below(times) === 0;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }
}
