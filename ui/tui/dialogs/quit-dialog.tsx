import type { ReactNode } from 'react';
import { plural } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { DIALOG_CHROME, Dialog } from '../components/dialog.tsx';
import { Label } from '../components/label.tsx';
import { isCancel, useInputEvents } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import type { DialogProps } from './dialog-props.ts';

interface QuitDialogProps extends DialogProps {
  /** Of the sessions that are working out of sight. */
  titles: string[];
  onQuit(): void;
}

export function QuitDialog({ titles, height, onQuit, onClose }: QuitDialogProps): ReactNode {
  const { keymap } = useScreen();
  useInputEvents((event) => {
    const letter = event.type === 'text' ? event.text.toLowerCase() : '';
    if (letter === 'y') onQuit();
    else if (letter === 'n' || isCancel(event, keymap)) onClose();
    return event.type !== 'focus';
  });
  const listed = [...new Set(titles.map((title) => sanitizeLine(title) || 'Untitled'))];
  return (
    <Dialog
      title={`Quit, and stop ${plural(titles.length, 'other session')}?`}
      color="warning"
      hints={['y quit', 'n stay']}
    >
      {listed.slice(0, Math.max(1, height - DIALOG_CHROME - 1)).map((title) => (
        <Label key={title}>{`● ${title}`}</Label>
      ))}
      <Label color="muted">What they have done so far is kept.</Label>
    </Dialog>
  );
}
