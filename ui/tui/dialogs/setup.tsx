import { type ReactNode, useEffect, useMemo, useState } from 'react';
import type { ProviderSetup, RunningServer } from '../../../src/index.ts';
import { Dialog } from '../components/dialog.tsx';
import { Label } from '../components/label.tsx';
import { ChoicePicker, TALLEST_PICKER } from './choice-picker.tsx';
import type { DialogProps } from './dialog-props.ts';
import { DEMO, formatWindow, providerChoices } from './setup-choices.ts';
import { Connect, type Saved } from './setup-connect.tsx';

/** The first run, and `/auth`. */
export function Setup({ loadSetup, settings, height, onCommand, onNotice, onDemo, onClose }: DialogProps): ReactNode {
  const [found, setFound] = useState<{ setup: ProviderSetup; servers: RunningServer[] }>();
  const [picked, setPicked] = useState<string>();
  const maxHeight = Math.min(height, TALLEST_PICKER);
  const offersDemo = onDemo !== undefined;
  const choices = useMemo(
    () => found && providerChoices(found.setup.providers(), found.servers, offersDemo),
    [found, offersDemo],
  );
  useEffect(() => {
    const stop = new AbortController();
    void loadSetup().then(async (setup) => setFound({ setup, servers: await setup.findServers(stop.signal) }));
    return () => stop.abort();
  }, [loadSetup]);

  /** The settings only say how a new session starts, so this one is switched too. */
  function adopt({ ref, window, profile }: Saved): void {
    if (window) onNotice(`${ref} has a ${formatWindow(window)}.`);
    if (profile) onCommand(`/agent ${profile}`);
    onCommand(`/model ${ref}`);
  }

  if (!found || !choices)
    return (
      <Dialog title="Set up">
        <Label>Looking for keys and servers…</Label>
      </Dialog>
    );
  if (picked === undefined) {
    const pick = (command: string): void => (command === DEMO ? onDemo?.() : setPicked(command));
    return <ChoicePicker choices={choices} maxHeight={maxHeight} onPick={pick} onClose={onClose} />;
  }
  const { setup, servers } = found;
  return (
    <Connect
      setup={setup}
      settings={settings}
      provider={setup.providers().find(({ name }) => name === picked)}
      server={servers.find(({ kind }) => kind === picked)}
      maxHeight={maxHeight}
      onDone={adopt}
      onBack={() => setPicked(undefined)}
    />
  );
}
