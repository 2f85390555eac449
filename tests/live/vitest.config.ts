import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Not `.test.ts`, so that `npm test` passes these by.
    include: ['tests/live/*.live.ts'],
    // A model on a busy processor is slow. This only ends a hung test.
    testTimeout: 900_000,
    // The temporary folder's name is in the prompt, and is enough to change a small model's reply.
    retry: 2,
    reporters: ['verbose'],
  },
});
