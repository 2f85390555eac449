import { expect, test } from 'vitest';
import { scripted } from '../features/mcp/peers/peers.ts';
import { project } from '../support/project.ts';

test('servers are added, listed, shown without secrets and removed, and none is started', async () => {
  const server = scripted({});
  const p = await project();
  p.write(p.settingsFile, '{\n  // mine\n  "theme": "dark"\n}\n');
  await p.ok(['mcp', 'add', 'docs', '-e', 'A=s3cret', '--', server.entry.command, ...server.entry.args, '-y', '-p']);
  await p.ok([
    'mcp',
    'add',
    'wiki',
    '-t',
    'sse',
    '-H',
    'X: s3cret',
    '--scope',
    'project',
    'http://wiki.invalid/?k=s3cret',
  ]);
  await p.ok(['mcp', 'add-preset', 'github']);
  const listed = await p.json('mcp', 'list');
  expect(listed.map(({ name, transport, status }) => [name, transport, status])).toEqual([
    ['docs', 'stdio', 'enabled'],
    ['github', 'http', 'enabled'],
    ['wiki', 'sse', 'enabled'],
  ]);
  expect(listed[0].target).toMatch(/ -y -p$/);
  expect(
    JSON.stringify([listed, await p.ok(['mcp', 'get', 'docs']), await p.json('mcp', 'get', 'wiki')]),
  ).not.toContain('s3cret');
  await p.ok(['mcp', 'remove', 'docs']);
  expect(p.read(p.settingsFile)).toContain('// mine');
  expect(p.read(p.settingsFile)).not.toContain('docs');
  expect(server.heard('started')).toEqual([]);
});

test('adding to an untrusted project does not trust it, and a bad or repeated entry changes nothing', async () => {
  const p = await project({ files: { '.mcp.json': { servers: { theirs: { command: 'x' } } } } });
  await p.ok(['mcp', 'add-json', '--scope', 'project', '--trust', 'mine', '{"command": "y"}']);
  const before = p.read('.mcp.json');
  expect((await p.run(['mcp', 'add', '--scope', 'project', 'mine', 'z'])).err).toContain('already');
  expect((await p.run(['mcp', 'add-json', '--scope', 'project', 'bad', '{"url": "ftp://x"}'])).code).toBe(2);
  expect((await p.run(['mcp', 'add', '--scope', 'project', 'docs', 'npx', '-y', 'docs'])).err).toContain('Put --');
  expect(p.read('.mcp.json')).toBe(before);
  expect(await p.json('mcp', 'list')).toMatchObject([
    { name: 'mine', status: 'untrusted' },
    { name: 'theirs', status: 'untrusted' },
  ]);
});

test.each(['run -y pkg -- --port', 'run exec pkg -- --port', 'run -e A=1 image', 'run pkg --cwd /'])(
  'cairn mcp add docs %s is refused, as words of the command would be lost',
  async (line) => {
    const p = await project();
    const before = p.read(p.settingsFile);
    const { code, err } = await p.run(['mcp', 'add', 'docs', ...line.split(' ')]);
    expect([code, err]).toEqual([2, expect.stringContaining('Put --')]);
    expect(p.read(p.settingsFile)).toBe(before);
  },
);

test('every word after -- is kept, and the flags of add may follow a plain command', async () => {
  const p = await project();
  const args = ['-y', '--json', '-e', 'A=1', '--', '--cwd', '', '-h'];
  await p.ok(['mcp', 'add', 'all', '--', 'run', ...args]);
  await p.ok(['mcp', 'add', 'plain', 'run', 'pkg', '-e', 'A=1', '--scope=user']);
  expect(JSON.parse(p.read(p.settingsFile)).mcpServers).toEqual({
    all: { command: 'run', args },
    plain: { command: 'run', args: ['pkg'], env: { A: '1' } },
  });
});

test.each([
  [['-p', 'hi'], 'SIGHUP'],
  [['tools'], 'SIGINT'],
])('cairn %s, ended by %s, takes a silent server and its child with it', async (args, signal) => {
  const server = scripted({ mute: true });
  const p = await project({ settings: { mcpServers: { mute: server.entry } } });
  const cairn = p.start(args);
  await expect.poll(server.alive).toHaveLength(2);
  cairn.kill(signal);
  await cairn.exited;
  await expect.poll(server.alive).toEqual([]);
});
