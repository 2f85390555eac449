import * as z from 'zod';
import { defineTool } from '../../protocol/tool.ts';

export const timeTool = defineTool({
  name: 'time',
  kind: 'read',
  description: 'The current date, time and time zone.',
  input: z.object({}),
  subject: () => '',
  touches: () => ({}),
  async run() {
    const now = new Date();
    const format = new Intl.DateTimeFormat('en-GB', { dateStyle: 'full', timeStyle: 'long' });
    return { text: `${format.format(now)} (${format.resolvedOptions().timeZone})\nUTC: ${now.toISOString()}` };
  },
});
