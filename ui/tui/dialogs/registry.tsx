import type { ReactNode } from 'react';
import type { Actions } from '../state/actions.ts';
import type { Controller } from '../state/controller.ts';
import { ChoicePicker } from './choice-picker.tsx';
import { KeysHelp } from './keys-help.tsx';
import { SessionPicker } from './session-picker.tsx';
import { Setup } from './setup.tsx';
import { Viewer } from './viewer.tsx';
import type { Dialog } from '../state/store.ts';

export interface OpenDialogProps {
  dialog: Dialog;
  /** The rows above the status bar. */
  height: number;
  controller: Controller;
  actions: Actions;
  onDemo?(): void;
}

const TALLEST_PICKER = 18;

/** Whatever the user has opened, wired to what it asks for. */
export function OpenDialog({ dialog, height, controller, actions, onDemo }: OpenDialogProps): ReactNode {
  const { app, conversation } = controller;
  const close = (): void => {
    controller.open(undefined);
    controller.refresh();
  };
  const run = (command: string): void => {
    close();
    actions.run(command);
  };
  switch (dialog.kind) {
    case 'choices': {
      const previews = dialog.choices.items.some((item) => item.preview);
      const maxHeight = previews ? height : Math.min(height, TALLEST_PICKER);
      return <ChoicePicker choices={dialog.choices} maxHeight={maxHeight} onPick={run} onClose={close} />;
    }
    case 'viewer':
      return <Viewer title={dialog.title} display={dialog.display} height={height} onClose={close} />;
    case 'keys':
      return <KeysHelp maxHeight={height} onClose={close} />;
    case 'sessions':
      return (
        <SessionPicker
          app={app}
          current={conversation.session}
          height={height}
          onResume={(id) => run(`/load ${id}`)}
          onFork={(id) => {
            close();
            actions.fork(id);
          }}
          onClose={close}
        />
      );
    case 'setup':
      return (
        <Setup
          app={app}
          maxHeight={Math.min(height, TALLEST_PICKER)}
          onDone={(ref) => run(`/model ${ref}`)}
          onDemo={onDemo}
          onClose={close}
        />
      );
  }
}
