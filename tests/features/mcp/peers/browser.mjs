#!/usr/bin/env node
// Stands in for the user's browser at a login page that approves at once.
await fetch(process.argv[2]);
