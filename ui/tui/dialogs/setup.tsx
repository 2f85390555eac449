import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { Dialog } from '../components/dialog.tsx';
import { Label } from '../components/label.tsx';
import { ChoicePicker, TALLEST_PICKER } from './choice-picker.tsx';
import type { DialogProps } from './dialog-props.ts';
import { DEMO, providerChoices } from './setup-choices.ts';
import { Connect } from './setup-connect.tsx';

/** The first run, and `/auth`. */
export function Setup({ setup, height, onCommand, onDemo, onClose }: DialogProps): ReactNode {
  const [probe, setProbe] = useState<{ models?: string[] }>();
  const [picked, setPicked] = useState<string>();
  const maxHeight = Math.min(height, TALLEST_PICKER);
  const offersDemo = onDemo !== undefined;
  const choices = useMemo(
    () => probe && providerChoices(setup.providers(), probe.models, offersDemo),
    [setup, probe, offersDemo],
  );
  useEffect(() => {
    const stop = new AbortController();
    void setup.findOllama(stop.signal).then((models) => setProbe({ models }));
    return () => stop.abort();
  }, [setup]);

  if (!choices)
    return (
      <Dialog title="Set up">
        <Label>Looking for keys and servers…</Label>
      </Dialog>
    );
  if (picked === undefined) {
    const pick = (command: string): void => (command === DEMO ? onDemo?.() : setPicked(command));
    return <ChoicePicker choices={choices} maxHeight={maxHeight} onPick={pick} onClose={onClose} />;
  }
  return (
    <Connect
      setup={setup}
      provider={setup.providers().find(({ name }) => name === picked)}
      maxHeight={maxHeight}
      onDone={(ref) => onCommand(`/model ${ref}`)}
      onBack={() => setPicked(undefined)}
    />
  );
}
