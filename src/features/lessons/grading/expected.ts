import * as z from 'zod';

export const EXPECTED_FILE = 'expected.json';

/** What the right answer did when the lesson was made. */
export const expectedSchema = z.object({
  /** The tests that passed. A name that two tests share is here twice. */
  passing: z.array(z.string()),
  /** Test files that name no test, and are known to be run to their last line. */
  scripts: z.array(z.string()).default([]),
  /** What the tests use by a name that the starter files do not have. */
  newNames: z.array(z.string()).default([]),
});

export type Expected = z.infer<typeof expectedSchema>;
