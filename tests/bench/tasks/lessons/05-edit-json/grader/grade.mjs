import assert from 'node:assert/strict';
import fs from 'node:fs';

assert.deepEqual(JSON.parse(fs.readFileSync('settings.json', 'utf8')), { name: 'shop', debug: false, cache: true });
