import fs from 'node:fs';
import { Decompress } from 'fzstd';
import { formatSize } from '../../../platform/fs/encoding.ts';
import { CairnError } from '../../../protocol/errors.ts';
import { isObject, type JsonObject, parseJson } from '../../../protocol/json.ts';

const MAX_LINE_BYTES = 64 * 1024 * 1024;
const NEWLINE = 0x0a;
/** Text packs so well that a larger piece could unpack to a great deal. */
const PACKED_CHUNK_BYTES = 4096;

async function* chunksOf(file: string, signal?: AbortSignal): AsyncGenerator<Buffer> {
  if (!file.endsWith('.zst')) return yield* fs.createReadStream(file, { signal });
  const unpacked: Buffer[] = [];
  const unpacker = new Decompress((chunk) => unpacked.push(Buffer.from(chunk)));
  for await (const chunk of fs.createReadStream(file, { signal, highWaterMark: PACKED_CHUNK_BYTES })) {
    unpacker.push(chunk);
    yield* unpacked.splice(0);
  }
  unpacker.push(new Uint8Array(), true);
  yield* unpacked;
}

/** Node's readline would also end a line at U+2028, which JSON may hold as it is. */
async function* linesOf(file: string, signal?: AbortSignal): AsyncGenerator<string> {
  let [pieces, size] = [[] as Buffer[], 0];
  for await (const chunk of chunksOf(file, signal)) {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
      yield Buffer.concat([...pieces, chunk.subarray(from, end)]).toString();
      [pieces, size, from] = [[], 0, end + 1];
    }
    pieces.push(chunk.subarray(from));
    size += chunk.length - from;
    if (size > MAX_LINE_BYTES) throw new CairnError(`It has a line of over ${formatSize(MAX_LINE_BYTES)}.`);
  }
  yield Buffer.concat(pieces).toString();
}

/** A file's objects, one at a time. It throws at a line that is none, unless that is a torn end after good ones. */
export async function* jsonLines(file: string, signal?: AbortSignal): AsyncGenerator<JsonObject> {
  let [number, good] = [0, 0];
  let damage: CairnError | undefined;
  for await (const written of linesOf(file, signal)) {
    number += 1;
    // This also drops a byte-order mark and a carriage return.
    const line = written.trim();
    if (!line) continue;
    if (damage) throw damage;
    const value = parseJson(line);
    if (isObject(value)) {
      good += 1;
      yield value;
    } else damage = new CairnError(`It is damaged: line ${number} is not a JSON object.`);
  }
  if (damage && good === 0) throw damage;
}
