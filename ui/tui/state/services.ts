import { type Answer, type Cairn, type ImagePart, messageOf } from '../../../src/index.ts';
import { homeRelative } from '../../text/format.ts';
import type { ComposerServices } from '../composer/composer.tsx';
import type { Submission } from '../composer/draft.ts';
import type { DialogProps } from '../dialogs/dialog-props.ts';
import { createSessionCatalog } from '../dialogs/session-catalog.ts';
import type { Screen } from '../hooks/screen.ts';
import { createRaceServices, type RaceServices } from '../race/services.ts';
import type { OpenQuestion } from '../session/session-store.ts';
import type { Actions } from './actions.ts';
import type { Controller } from './controller.ts';
import type { TerminalIntegration } from './terminal-integration.ts';

/** All that components can ask for. What they show comes from the store, and none of them sees the engine. */
export interface Services {
  composer: ComposerServices;
  race: RaceServices;
  dialogs: Omit<DialogProps, 'height'>;
  onAnswer(open: OpenQuestion, answer: Answer): void;
  onAcceptEdits(): void;
  editExternally: Screen['editExternally'];
}

const LISTING_MS = 10_000;

async function readImage(cairn: Cairn): Promise<ImagePart | undefined> {
  const bytes = await (await import('../../terminal/clipboard.ts')).readClipboardImage(cairn.env);
  return bytes && cairn.imagePart(bytes);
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
    // A dialog may have renamed the session, or saved a provider.
    controller.rereadStatus();
  };
  return {
    race: createRaceServices(controller, actions),
    composer: {
      draft: controller.draft,
      history: () => cairn.project.prompts.list(),
      listFiles: (onFile) => cairn.project.listFiles(AbortSignal.timeout(LISTING_MS), onFile),
      readImage: () => readImage(cairn),
      onSubmit(submission: Submission): void {
        cairn.project.prompts.add(submission.text);
        actions.submit(submission);
      },
      onQueue(submission: Submission): void {
        cairn.project.prompts.add(submission.text);
        if (!actions.queue(submission)) actions.submit(submission);
      },
      onRetract: () => controller.retract(),
      onHelp: () => controller.open({ kind: 'keys' }),
      onNotice: (text) => controller.hint(text),
    },
    dialogs: {
      sessions: createSessionCatalog(
        cairn,
        () => controller.session,
        (id) => controller.views.get(id),
        (id) => actions.fork(id),
      ),
      files: {
        onChange: (listener) => controller.session.subscribe((event) => event.type === 'files_changed' && listener()),
        edit: (path, line) => integration.editFile(path, line),
      },
      jobs: () => controller.session.jobs,
      loadSetup: () => cairn.providerSetup(),
      settings: {
        keysFile: homeRelative(cairn.paths.keysFile, controller.screen.getState().home),
        defaultProfile: () => cairn.project.settings.agent,
        saveProfile: (name) => cairn.saveSetting(['agent'], name),
      },
      onCommand(line: string): void {
        onClose();
        actions.run(line);
      },
      onNotice: (text) => controller.notice(text),
      onDemo: offersDemo ? () => actions.quit('demo') : undefined,
      onClose,
    },
    onAnswer: (open, answer) => actions.answer(open, answer),
    onAcceptEdits: () => controller.session.send({ type: 'set_mode', mode: 'edits' }),
    editExternally: (text) =>
      integration.edit(text).catch((error: unknown) => {
        controller.notice(messageOf(error), 'warning');
        return text;
      }),
  };
}
