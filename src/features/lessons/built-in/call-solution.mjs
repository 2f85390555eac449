// Calls the function `name` of `name.mjs` with each argument list on stdin, and writes a line for each to descriptor 3.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';

const [name = ''] = process.argv.slice(2);

/** @param {unknown[]} args @returns {Promise<object>} */
async function call(args) {
  try {
    const solution = await import(pathToFileURL(`${name}.mjs`).href);
    return { answer: await solution[name](...args) };
  } catch (error) {
    return { thrown: String(error) };
  }
}

for (const args of JSON.parse(fs.readFileSync(0, 'utf8'))) fs.writeFileSync(3, `${JSON.stringify(await call(args))}\n`);
process.exit();
