import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StopSequences } from '../../src/server/http/stop-sequences.ts';

test('however a text is split, what goes out is all that comes before the stop sequence', () => {
  const word = fc.string({ unit: fc.constantFrom('a', 'b'), minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(fc.array(word), word, (deltas, stop) => {
      const stops = new StopSequences([stop, '']);
      expect(deltas.map((delta) => stops.add(delta)).join('') + stops.end()).toBe(deltas.join('').split(stop)[0]);
    }),
    { seed: 1 },
  );
});
