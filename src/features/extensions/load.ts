import { importModule } from '../../platform/import-module.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import type { Extension } from '../../protocol/extension.ts';
import { isObject } from '../../protocol/json.ts';
import { defineTool } from '../../protocol/tool.ts';
import { checkExtension } from './check.ts';

const LIMIT_MS = 10_000;

async function create(file: string): Promise<Extension> {
  const module = await importModule(file);
  const factory = isObject(module) ? module.default : undefined;
  if (typeof factory !== 'function')
    throw new CairnError('Its default export must be a function: ({ defineTool, z }) => extension.');
  return checkExtension(await factory({ defineTool, z: await import('zod') }));
}

export async function load(file: string): Promise<Extension> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, LIMIT_MS, new CairnError(`It did not load within ${LIMIT_MS / 1000} s.`));
  });
  try {
    return await Promise.race([create(file), late]);
  } catch (error) {
    throw new CairnError(`The extension ${file} was skipped. ${messageOf(error)}`, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}
