import type { ComponentProps, ReactNode } from 'react';
import { JobsScreen } from '../jobs/jobs-screen.tsx';
import { ReviewScreen } from '../review/review-screen.tsx';
import { FindBar } from '../transcript/find-bar.tsx';
import { CommandChoices } from './choice-picker.tsx';
import type { DialogProps } from './dialog-props.ts';
import { KeysHelp } from './keys-help.tsx';
import { QuitDialog } from './quit-dialog.tsx';
import { SessionPicker } from './session-picker.tsx';
import { Setup } from './setup.tsx';
import { Viewer } from './viewer.tsx';

/** Everything that the user can open. A new dialog is a component and a line here. */
const DIALOGS = {
  choices: CommandChoices,
  find: FindBar,
  jobs: JobsScreen,
  keys: KeysHelp,
  quit: QuitDialog,
  review: ReviewScreen,
  sessions: SessionPicker,
  setup: Setup,
  viewer: Viewer,
};

type Kind = keyof typeof DIALOGS;
type OwnProps = { [K in Kind]: Omit<ComponentProps<(typeof DIALOGS)[K]>, keyof DialogProps> };

/** A dialog's name, with those of its props that the screen does not supply. */
export type DialogRequest<K extends Kind = Kind> = { [One in K]: { kind: One } & OwnProps[One] }[K];

const COMPONENTS: { [K in Kind]: (props: OwnProps[K] & DialogProps) => ReactNode } = DIALOGS;

export function OpenDialog<K extends Kind>({
  request,
  ...shared
}: DialogProps & { request: DialogRequest<K> }): ReactNode {
  const Component: (props: OwnProps[K] & DialogProps) => ReactNode = COMPONENTS[request.kind];
  const own: OwnProps[K] = request;
  return <Component {...own} {...shared} />;
}
