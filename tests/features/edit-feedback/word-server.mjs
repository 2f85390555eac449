// A language server for which every line that starts with "bad" is an error. Its argument says how it behaves.
import fs from 'node:fs';
import { createMessageConnection } from 'vscode-jsonrpc/node';

const [behaviour] = process.argv.slice(2);
const rpc = createMessageConnection(process.stdin, process.stdout);
const start = (line) => ({ start: { line, character: 0 } });
fs.writeFileSync('server.json', JSON.stringify({ pid: process.pid, env: process.env }));

async function publish({ uri, version }, text) {
  while (behaviour === 'held' && !fs.existsSync('release')) await new Promise((resolve) => setTimeout(resolve, 20));
  const diagnostics = text.split('\n').flatMap((word, line) => {
    const severity = ['bad', 'odd'].indexOf(word.slice(0, 3)) + 1;
    return severity ? [{ severity, message: `unknown ${word}`, range: start(line) }] : [];
  });
  await rpc.sendNotification('textDocument/publishDiagnostics', { uri, version, diagnostics });
}

rpc.onRequest('initialize', () => {
  if (behaviour !== 'crashes') return { capabilities: {} };
  console.error('panic: no project');
  process.exit(3);
});
rpc.onNotification('textDocument/didOpen', ({ textDocument }) => publish(textDocument, textDocument.text));
rpc.onNotification('textDocument/didChange', (change) => publish(change.textDocument, change.contentChanges[0].text));
rpc.listen();
