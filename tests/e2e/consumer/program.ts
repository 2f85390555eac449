// What a user of the library writes. It is copied beside an installed package, compiled there and run.
import { createCairn, defineTool, z } from 'cairn-agent';

const tide = defineTool({
  name: 'tide',
  description: 'Give the time of high water in a harbour.',
  input: z.object({ harbour: z.string() }),
  touches: () => ({}),
  run: async ({ harbour }) => ({ text: `06:40 at ${harbour.toUpperCase()}` }),
});

const cairn = await createCairn({ cwd: process.cwd(), env: process.env, extensions: [{ tools: [tide] }] });
const session = await cairn.start({ mode: 'auto' });
const events: string[] = [];
session.subscribe((event) => events.push(event.type));
const { reason, text } = await session.run('when can we sail from Brest?');
await cairn.close();
console.log(JSON.stringify({ reason, text, events }));
