import path from 'node:path';
import { median } from './rig/report.ts';
import { withRig, write } from './rig/rig.ts';

const FILES = 1000;
const BODY = Array.from({ length: 60 }, (_, line) => `export const value${line} = ${line};\n`).join('');

/** `/diff` in a resumed session whose one command changed every file, until the first hunk is on the screen. */
export function measure({ runs = 5 }) {
  return withRig(undefined, async ({ dir, model, cairn }) => {
    for (let n = 0; n < FILES; n++) write(path.join(dir, `lib/${n % 20}/unit${n}.ts`), `// ${n}\n${BODY}`);
    const replies = [{ calls: [['bash', { command: 'sed -i "s/value30 =/renamed =/" lib/*/*.ts' }]] }];
    const greet = model.reply;
    model.reply = () => replies.shift() ?? greet();
    await cairn.headless('--yes');
    const rows = [];
    for (const line of ['/diff ', '/diff branch']) {
      const trials = [];
      const open = async (screen) => {
        const began = await screen.send(line);
        return (await screen.see('export const renamed')) - began;
      };
      for (let run = 0; run < runs; run++) trials.push(await cairn.onScreen(open, ['--continue']));
      rows.push({ name: `\`${line.trim()}\` on 1,000 changed files`, value: median(trials), unit: 'ms', limit: 300 });
    }
    return rows;
  });
}
