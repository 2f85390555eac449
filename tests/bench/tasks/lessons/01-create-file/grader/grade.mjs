import assert from 'node:assert/strict';
import fs from 'node:fs';

assert.equal(fs.readFileSync('VERSION', 'utf8').trim(), '1.4.0');
