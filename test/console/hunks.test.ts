import fc from 'fast-check';
import { hunksOf } from '../../src/console/text/hunks';

const textOf = (hunks, without) =>
  hunks
    .flatMap(({ lines }) => lines)
    .filter(({ kind }) => kind !== without)
    .map(({ pieces }) => pieces.map(({ text }) => text).join(''))
    .join('\n');

test('the changes hold both texts whole, and fold only what is the same', () => {
  const text = fc
    .array(fc.constantFrom('one two', 'one three', '', '  four', '# Five', 'é 😀'), { maxLength: 30 })
    .map((lines) => [...lines, 'End'].join('\n'));
  fc.assert(
    fc.property(text, text, (older, newer) => {
      fc.pre(older !== newer);
      const hunks = hunksOf(older, newer);
      expect([textOf(hunks, 'added'), textOf(hunks, 'removed')]).toEqual([older, newer]);
      expect(
        hunks.flatMap(({ isFolded, lines }) => (isFolded ? lines : [])).filter(({ kind }) => kind !== 'kept'),
      ).toEqual([]);
    }),
    { seed: 1 },
  );
});

test('other line ends are no change', () => expect(hunksOf('One\nTwo\n', 'One\r\nTwo')).toEqual([]));
