import * as z from 'zod';

/** Compiling a schema takes about 10 ms, which a short reply would not win back. */
const EVENTS_BEFORE_COMPILING = 1000;

/** Reads a stream's raw events. One that does not fit `schema` is undefined. */
export function eventParser<Schema extends z.ZodType>(schema: Schema): (raw: unknown) => z.output<Schema> | undefined {
  let [parser, seen] = [schema, 0];
  return (raw) => {
    if (++seen === EVENTS_BEFORE_COMPILING) parser = z.compile(schema);
    return parser.safeParse(raw).data;
  };
}
