import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Not `.test.ts`, so that `npm test` passes these by.
    include: ['tests/live/*.live.ts'],
    // A model on a busy processor is slow. This only ends a hung test.
    testTimeout: 900_000,
    reporters: ['verbose'],
  },
});
