/** What each task depends on: what it states or else, for a box, what comes before it. */
import { ancestorsOf, isLeaf, leavesOf, lineageOf, type Entry } from './entry';

export type Dependencies = Map<Entry, Entry[]>;

/** Completes the stated dependencies with those that the order of the boxes implies. */
export function withImpliedOrder(entries: Entry[], stated: Dependencies): Dependencies {
  const dependencies: Dependencies = new Map();
  const dependants: Dependencies = new Map(entries.map((entry) => [entry, []]));
  const depend = (entry: Entry, on: Entry[]): void => {
    dependencies.set(entry, on);
    for (const other of on) dependants.get(other)?.push(entry);
  };
  for (const [entry, on] of stated) depend(entry, on);

  const stepsUnder = new Map<Entry | undefined, Entry[][]>();
  for (const entry of entries) {
    const steps = stepsUnder.get(entry.parent) ?? [];
    stepsUnder.set(entry.parent, steps);
    const current = steps.at(-1);
    if (current && areNeighbours(current[0], entry)) current.push(entry);
    else steps.push([entry]);
    if (!entry.place || stated.has(entry)) continue;

    // A box that an earlier one waits for goes ahead of it: the order gives way, and never makes a cycle.
    const later = waitingFor(entry, dependants);
    const step = steps.slice(0, -1).findLast((boxes) => boxes.some((box) => !later.has(box)));
    const inherited = entry.parent && dependencies.get(entry.parent)?.filter((other) => other !== entry.parent);
    depend(entry, step?.filter((box) => !later.has(box)) ?? inherited ?? []);
  }
  return dependencies;
}

/** A heading starts a new phase, so it parts two boxes marked `[P]`. */
function areNeighbours(first: Entry | undefined, { place }: Entry): boolean {
  return first?.place?.parallel === true && place?.parallel === true && first.place.heading === place.heading;
}

/** Every task that cannot finish until this one has started. */
function waitingFor(entry: Entry, dependants: Dependencies): Set<Entry> {
  const heldBack = new Set<Entry>();
  const waiting = new Set<Entry>();
  const holdBack = (box: Entry): void => {
    if (heldBack.has(box)) return;
    heldBack.add(box);
    for (const other of lineageOf(box)) waiting.add(other);
    box.children.forEach(holdBack);
  };
  holdBack(entry);
  // A set's iterator also visits what is added on the way.
  for (const box of waiting) dependants.get(box)?.forEach(holdBack);
  return waiting;
}

const withInherited = (entry: Entry, dependencies: Dependencies): Entry[] => [
  ...new Set(lineageOf(entry).flatMap((box) => dependencies.get(box) ?? [])),
];

/** The tasks without boxes under them that must merge before this one starts. */
export function waitsOf(entry: Entry, dependencies: Dependencies, stated: Dependencies): Entry[] {
  const direct = new Set(withInherited(entry, dependencies));
  const outermost = [...direct].filter((other) => !ancestorsOf(other).some((above) => direct.has(above)));
  const earlier = entry.done ? [] : openBefore(entry, dependencies, stated);
  return [...new Set([...outermost.flatMap(leavesOf), ...earlier])].filter((leaf) => leaf !== entry);
}

/** A checked box holds nothing back, so one that merely follows it waits for what the checked one would. */
function openBefore(entry: Entry, dependencies: Dependencies, stated: Dependencies): Entry[] {
  const siblingsBefore = (box: Entry): Entry[] =>
    stated.has(box) ? [] : (dependencies.get(box) ?? []).filter(({ parent }) => parent === box.parent);
  const before = new Set(lineageOf(entry).flatMap(siblingsBefore));
  for (const box of before) {
    const next = isLeaf(box) && box.done ? withInherited(box, dependencies) : box.children;
    for (const other of next) before.add(other);
  }
  return [...before].filter((box) => isLeaf(box) && !box.done);
}

/** Cycles that share no task, each in the order in which its tasks wait for one another. */
export function cyclesOf(entries: Entry[], dependencies: Dependencies): Entry[][] {
  const cycles: Entry[][] = [];
  const seen = new Set<Entry>();
  const path = new Set<Entry>();
  const visit = (entry: Entry): void => {
    if (path.has(entry)) {
      const walked = [...path];
      const cycle = walked.slice(walked.indexOf(entry));
      cycles.push(cycle);
      for (const member of walked) path.delete(member);
    }
    if (seen.has(entry)) return;
    seen.add(entry);
    path.add(entry);
    [...withInherited(entry, dependencies), ...entry.children].forEach(visit);
    path.delete(entry);
  };
  entries.forEach(visit);
  return cycles;
}
