import type { Environment } from '../../../src/protocol/environment.ts';
import { messageOf } from '../../../src/protocol/errors.ts';
import type { ImagePart } from '../../../src/protocol/messages.ts';
import type { ComposerServices } from '../composer/composer.tsx';
import type { Submission } from '../composer/draft.ts';
import type { DialogProps } from '../dialogs/dialog-props.ts';
import type { Screen } from '../hooks/screen.ts';
import type { Actions } from './actions.ts';
import type { Controller } from './controller.ts';
import { createProviderSetup } from './provider-setup.ts';
import { createSessionCatalog } from './session-catalog.ts';
import type { TerminalIntegration } from './terminal-integration.ts';

/** All that components can ask for. What they show comes from the store, and none of them sees the engine. */
export interface Services {
  composer: ComposerServices;
  dialogs: Omit<DialogProps, 'height'>;
  editExternally: Screen['editExternally'];
}

const LISTING_MS = 10_000;

async function readImage(env: Environment): Promise<ImagePart | undefined> {
  const bytes = await (await import('../../terminal/clipboard.ts')).readClipboardImage(env);
  return bytes && (await import('../../../src/platform/image/image.ts')).imagePart(bytes);
}

async function listFiles(root: string, onFile: (file: string) => void): Promise<string[]> {
  const keep = (file: string): boolean => {
    onFile(file);
    return true;
  };
  return (await import('../../../src/platform/fs/files.ts')).listFiles(root, AbortSignal.timeout(LISTING_MS), { keep });
}

export function createServices(
  controller: Controller,
  actions: Actions,
  integration: TerminalIntegration,
  offersDemo: boolean,
): Services {
  const { cairn } = controller;
  const onClose = (): void => {
    controller.open(undefined);
    controller.refresh();
  };
  return {
    composer: {
      draft: controller.draft,
      history: () => cairn.project.prompts.list(),
      listFiles: (onFile) => listFiles(cairn.project.cwd, onFile),
      readImage: () => readImage(cairn.env),
      onSubmit(submission: Submission): void {
        cairn.project.prompts.add(submission.text);
        actions.submit(submission);
      },
      onRetract: () => controller.retract(),
      onHelp: () => controller.open({ kind: 'keys' }),
      onNotice: (text) => controller.hint(text),
    },
    dialogs: {
      sessions: createSessionCatalog(
        cairn,
        () => controller.session.stored,
        (id) => actions.fork(id),
      ),
      setup: createProviderSetup(cairn),
      onCommand(line: string): void {
        onClose();
        actions.run(line);
      },
      onNotice: (text) => controller.notice(text),
      onDemo: offersDemo ? () => actions.quit('demo') : undefined,
      onClose,
    },
    editExternally: (text) =>
      integration.edit(text).catch((error: unknown) => {
        controller.notice(messageOf(error), 'warning');
        return text;
      }),
  };
}
