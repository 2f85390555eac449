import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { editTool } from '../../src/tools/files/edit.ts';
import { readTool } from '../../src/tools/files/read.ts';
import { writeTool } from '../../src/tools/files/write.ts';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { runTool, toolContext } from '../support/tool-context.ts';

const read = async (args, context) => (await runTool(readTool, args, context)).text;

function pdf(...texts) {
  const pages = texts.flatMap((text, index) => {
    const stream = text && `BT /F 12 Tf 20 100 Td (${text}) Tj ET`;
    return [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 300 200] /Contents ${5 + 2 * index} 0 R /Resources << /Font << /F 3 0 R >> >> >>`,
      `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
    ];
  });
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${texts.length} /Kids [${texts.map((_, index) => `${4 + 2 * index} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ...pages,
  ];
  return `%PDF-1.4\n${objects.map((body, index) => `${index + 1} 0 obj\n${body}\nendobj\n`).join('')}trailer\n<< /Root 1 0 R >>\n%%EOF\n`;
}

describe('a PDF', () => {
  test('is read as text by the built command, whole or by page', async () => {
    const p = await project({ files: { 'a.pdf': pdf('Tax is due', 'In May') } });
    const script = [call('read', { path: 'a.pdf' }), call('read', { path: 'a.pdf', pages: 2 }), 'Done.'];
    const { results, err } = await p.turn(script);
    expect(results.map(({ text }) => text)).toEqual([
      '1\t[page 1 of 2]\n2\tTax is due\n3\t[page 2 of 2]\n4\tIn May',
      '1\t[page 2 of 2]\n2\tIn May',
    ]);
    expect(err).toBe('');
  });

  test.each([
    [pdf(''), undefined, 'probably scanned'],
    [pdf('a'), '3', 'ends at page 1'],
    [pdf('a'), '3-2', 'such as'],
    ['%PDF-1.4\njunk', undefined, 'damaged PDF'],
  ])('that gives no text says why (%#)', async (body, pages, why) => {
    await expect(read({ path: 'a.pdf', pages }, toolContext({ 'a.pdf': body }))).rejects.toThrow(why);
  });
});

describe('a notebook', () => {
  const outputs = [
    { output_type: 'stream', text: ['10%\r', '100%\n'] },
    { output_type: 'display_data', data: { 'image/png': 'A'.repeat(9000), 'text/plain': ['<Figure>'] } },
    { output_type: 'error', ename: 'E', evalue: 'v', traceback: ['\x1b[31mE\x1b[0m: v'] },
  ];
  const cells = [
    { cell_type: 'code', metadata: {}, outputs, source: ['a = "x"\n', 'plot(a)'] },
    { cell_type: 'markdown', metadata: {}, source: ['The end'] },
  ];
  const json = `${JSON.stringify({ cells, nbformat: 4, nbformat_minor: 4 }, null, 1)}\n`;
  async function edited(old_string, new_string) {
    const context = toolContext({ 'a.ipynb': json });
    await runTool(editTool, { path: 'a.ipynb', old_string, new_string }, context);
    return fs.readFileSync(context.workspace.resolve('a.ipynb'), 'utf8');
  }

  test('is read as cells, without the bytes of its images', async () => {
    const text = await read({ path: 'a.ipynb' }, toolContext({ 'a.ipynb': json }));
    expect(text.replace(/^\d+\t/gm, '')).toContain(
      '[cell 1: code]\na = "x"\nplot(a)\n[output]\n100%\n[output]\n<Figure>\n[image/png, not shown]\n[output]\nE: v\n[cell 2: markdown]\nThe end\n',
    );
  });

  test('is edited as it was shown, and no other byte moves', async () => {
    expect(await edited('"x"\nplot', '"y"\nshow')).toBe(json.replace('\\"x', '\\"y').replace('plot', 'show'));
  });

  test('gains and loses cells', async () => {
    const sources = async (...edit) => JSON.parse(await edited(...edit)).cells.map(({ source }) => source.join(''));
    expect(await sources('The end', 'The end\n[new cell: code]\nb = 2')).toEqual([
      'a = "x"\nplot(a)',
      'The end',
      'b = 2',
    ]);
    expect(await sources('The end', '')).toEqual(['a = "x"\nplot(a)']);
  });

  test('is never left as something else', async () => {
    await expect(edited('"nbformat": 4,', '"nbformat"')).rejects.toThrow('would break the notebook');
    const context = toolContext({ 'a.ipynb': json });
    const content = await read({ path: 'a.ipynb' }, context);
    await expect(runTool(writeTool, { path: 'a.ipynb', content }, context)).rejects.toThrow("not a notebook's JSON");
  });
});
