import assert from 'node:assert/strict';
import * as config from './config.mjs';

assert.deepEqual({ ...config }, { HOST: 'localhost', PORT: 8080, RETRIES: 3 });
