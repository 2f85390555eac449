import { expect, test } from 'vitest';
import { readDotEnv } from '../../src/config/dot-env.ts';
import { tempDir } from '../support/temp.ts';

const read = (text) => readDotEnv(`${tempDir({ '.env': text })}/.env`, ['Z_KEY', 'A_URL', 'EMPTY']);

test('a key after a line of spaces is read, and the process is left as it was', () => {
  expect(read('OTHER=1\n   \nZ_KEY=z\n')).toEqual({ Z_KEY: 'z' });
  expect(process.env.Z_KEY).toBeUndefined();
});

test('what trust is digested from is sorted by name, without empty values', () => {
  const text = '\ufeff# keys\r\nexport Z_KEY="z #1"\r\nEMPTY=\r\nA_URL=http://a.invalid # local\r\n';
  expect(JSON.stringify(read(text))).toBe('{"A_URL":"http://a.invalid","Z_KEY":"z #1"}');
});
