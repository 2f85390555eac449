export * as z from 'zod';
export { defineTool } from './protocol/tool.ts';
