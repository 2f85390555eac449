export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

export const claudeFile = (p, name = 's1') =>
  `${p.home}/.claude/projects/${p.dir.replace(/[^a-z0-9]/gi, '-')}/${name}.jsonl`;

/** A line of Claude Code's. Its number is its id, and its second. */
export function claudeLine(p, number, parent, role, content, { id = `m${number}`, ...more } = {}) {
  const timestamp = new Date(Date.UTC(2026, 10, 1, 10, 0, number)).toISOString();
  return {
    type: role,
    uuid: `u${number}`,
    parentUuid: parent && `u${parent}`,
    cwd: p.dir,
    timestamp,
    message: { id, role, content },
    ...more,
  };
}

export const claudeChat = (p, prompt, reply = 'Yes.') =>
  jsonl([claudeLine(p, 1, null, 'user', prompt), claudeLine(p, 2, 1, 'assistant', reply)]);
