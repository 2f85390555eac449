/** The library, and all that Cairn's own front ends stand on. docs/library.md is its manual. */
export * from './runtime/api/index.ts';
