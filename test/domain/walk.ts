/** An exhaustive walk of the states that some moves can reach, and the manual's diagrams that are drawn from it. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A walk takes a second or two; this leaves room for a busy machine. */
export const WALK_TIMEOUT_MS = 60_000;

/**
 * Tries every move in every scenario reached. Scenarios with one `keyOf` count as one state, so the key has to hold all
 * that the rules branch on. Gives one scenario a state, and each move that was accepted.
 */
export function walk({ starts, moves, keyOf }) {
  const states = new Map(starts.map((start) => [keyOf(start), start]));
  const steps = [];
  for (const [fromKey, from] of states) {
    for (const move of moves) {
      const to = move.play(from);
      if (to.refusal) continue;
      const toKey = keyOf(to);
      if (!states.has(toKey)) states.set(toKey, to);
      steps.push({ move, from, to, fromKey, toKey });
    }
  }
  return { states, steps };
}

/** The keys of the states from which no steps lead to a goal. */
export function deadEnds({ states, steps }, isGoal) {
  const sources = new Map([...states.keys()].map((key) => [key, []]));
  for (const { fromKey, toKey } of steps) sources.get(toKey).push(fromKey);
  const leadThere = new Set([...states.keys()].filter((key) => isGoal(states.get(key))));
  for (const key of leadThere) for (const source of sources.get(key)) leadThere.add(source);
  return [...states.keys()].filter((key) => !leadThere.has(key));
}

/** A Mermaid diagram of `{from, to, label}` arrows, with the states in the given order. The first is the start. */
export function stateDiagram(order, arrows) {
  const lines = order.flatMap((from) =>
    order.flatMap((to) => {
      const labels = new Set(arrows.flatMap((arrow) => (arrow.from === from && arrow.to === to ? arrow.label : [])));
      return from === to || labels.size === 0 ? [] : `  ${from} --> ${to}: ${[...labels].join(', ')}`;
    }),
  );
  return ['```mermaid', 'stateDiagram-v2', `  [*] --> ${order[0]}`, ...lines, '```'].join('\n');
}

const DIAGRAM = /```mermaid\n[^`]*```/;

/** The diagram on a page of the manual. With `UPDATE_GENERATED=1` it is first replaced by `generated`. */
export function diagramOn(page, generated) {
  const path = join(__dirname, '../../docs', page);
  if (process.env.UPDATE_GENERATED === '1') writeFileSync(path, readFileSync(path, 'utf8').replace(DIAGRAM, generated));
  return DIAGRAM.exec(readFileSync(path, 'utf8'))?.[0];
}
