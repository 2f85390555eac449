import path from 'node:path';
import { Ajv } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { readPlainText } from '../../platform/fs/encoding.ts';
import { messageOf, UsageError } from '../../protocol/errors.ts';
import { isObject, parseJson } from '../../protocol/json.ts';
import { someOf } from '../../protocol/wording.ts';

/** It is sent with every request. */
const MAX_SCHEMA_BYTES = 256 * 1024;
const CODE_BLOCK = /^```[\w ]*\n([\s\S]*?)\n```/gm;

export interface OutputSchema {
  text: string;
  /** The value in an answer, or what is wrong with it. */
  read(answer: string): { value: unknown } | { faults: string };
}

/** The whole answer, or else its last code block, since models like to wrap and introduce what they give. */
function valueIn(answer: string): unknown {
  const block = [...answer.matchAll(CODE_BLOCK)].at(-1)?.[1];
  return [answer, block ?? ''].map(parseJson).find((value) => value !== undefined);
}

function compile(given: unknown): OutputSchema {
  if (!isObject(given)) throw new Error('It is not a JSON object.');
  const { $schema: dialect, ...schema } = given;
  const Validator = /draft-0/.test(String(dialect)) ? Ajv : /2019-09/.test(String(dialect)) ? Ajv2019 : Ajv2020;
  const ajv = new Validator({ allErrors: true, strict: false, logger: false });
  formats.default(ajv);
  const fits = ajv.compile({ ...schema, $async: false });
  return {
    text: JSON.stringify(schema),
    read(answer) {
      const value = valueIn(answer);
      if (value === undefined) return { faults: 'it is not JSON.' };
      if (fits(value)) return { value };
      const faults = (fits.errors ?? []).map(({ instancePath, message, params }) => {
        const detail = params.additionalProperty ?? params.allowedValues;
        return `${instancePath || 'the value'} ${message}${detail ? ` (${JSON.stringify(detail)})` : ''}`;
      });
      return { faults: `${someOf(faults, { separator: '; ' })}.` };
    },
  };
}

/** `source` is a schema, or its file's path from `cwd`. */
export function loadSchema(source: string | object, cwd: string): OutputSchema {
  try {
    if (typeof source !== 'string') return compile(source);
    const text = readPlainText(path.resolve(cwd, source), MAX_SCHEMA_BYTES);
    if (text === undefined) throw new Error('There is no such file.');
    return compile(JSON.parse(text));
  } catch (error) {
    const name = typeof source === 'string' ? source : 'The output schema';
    throw new UsageError(
      `${name} cannot be used as a JSON Schema. ${messageOf(error).replace(/\.?$/, '.')} Fix it, or name another.`,
    );
  }
}
