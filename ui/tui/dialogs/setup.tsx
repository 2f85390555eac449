import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { App } from '../../../src/app/app.ts';
import type { Choices } from '../../../src/commands/command.ts';
import { CairnError } from '../../../src/protocol/errors.ts';
import { ModelError } from '../../../src/protocol/model.ts';
import { findLocalServers } from '../../../src/providers/local-servers.ts';
import type { ProviderInfo } from '../../../src/providers/registry.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { homeRelative } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { pad } from '../../text/width.ts';
import { hang, wrap } from '../../text/wrap.ts';
import { type Field, useField } from '../components/text-field.tsx';
import { CARET, Lines } from '../components/lines.tsx';
import { useInputEvents, useScreen } from '../hooks/screen.ts';
import { ChoicePicker } from './choice-picker.tsx';
import { drawFrame, innerWidth, isCancel } from '../components/dialog.tsx';
import { keyOf, stepOf } from '../hooks/list.ts';
import { DEMO, modelChoices, modelOf, providerChoices } from './setup-choices.ts';
import {
  type Candidate,
  explainFailure,
  modelsOf,
  parseKey,
  saveCandidate,
  serverCandidate,
  tryModel,
} from '../state/provider-setup.ts';

export interface SetupProps {
  app: App;
  /** With the border. */
  maxHeight: number;
  /** The provider is saved, and `ref` (`provider/model`) is the default model. */
  onDone(ref: string): void;
  /** Without it the demo is not offered. */
  onDemo?(): void;
  onClose(): void;
}

interface ConnectProps extends Pick<SetupProps, 'app' | 'maxHeight' | 'onDone'> {
  /** Undefined for a server that is not known yet. */
  provider: ProviderInfo | undefined;
  onBack(): void;
}

interface Listed {
  candidate: Candidate;
  models: string[];
  choices: Choices;
}

interface Input {
  label: string;
  field: Field;
  placeholder: string;
}

const LABEL_WIDTH = 9;

/** Runs one check at a time, keeping its failure to show. Closing the dialog cancels it. */
function useCheck(): {
  doing: string;
  failure: string;
  run(doing: string, check: (signal: AbortSignal) => Promise<void>): void;
  cancel(): void;
} {
  const [state, setState] = useState({ doing: '', failure: '' });
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);
  return {
    ...state,
    run(doing: string, check: (signal: AbortSignal) => Promise<void>): void {
      running.current = new AbortController();
      const { signal } = running.current;
      setState({ doing, failure: '' });
      void check(signal)
        .then(() => '', explainFailure)
        .then((failure) => signal.aborted || setState({ doing: '', failure }));
    },
    cancel(): void {
      running.current?.abort();
      setState({ doing: '', failure: '' });
    },
  };
}

function keyPlaceholder(provider: ProviderInfo | undefined): string {
  if (provider?.key === 'saved') return 'enter keeps the saved key';
  return provider?.needsKey ? 'paste it here' : 'optional';
}

/** Takes one provider's address and key, checks them, and lets the user choose a model. */
function Connect({ app, provider, maxHeight, onDone, onBack }: ConnectProps): ReactNode {
  const { theme, keymap, columns } = useScreen();
  const address = useField();
  const key = useField('', { masked: true });
  const [focus, setFocus] = useState(0);
  const [listed, setListed] = useState<Listed>();
  /** Set while the model that was just chosen is being tried, and after it has failed. */
  const [tried, setTried] = useState<{ candidate: Candidate; model: string }>();
  const check = useCheck();
  const takesKey = provider?.key !== 'environment' && provider?.name !== 'ollama';
  const inputs: Input[] = [
    ...(provider ? [] : [{ label: 'Address', field: address, placeholder: 'http://127.0.0.1:8080/v1' }]),
    ...(takesKey ? [{ label: 'Key', field: key, placeholder: keyPlaceholder(provider) }] : []),
  ];

  function connect(): void {
    setTried(undefined);
    check.run('Asking for its models…', async (signal) => {
      const typed = parseKey(key.text);
      if (provider?.needsKey && provider.key === 'none' && !typed) throw new CairnError('Paste or type the key first.');
      // Unless it is the key that is refused, the address is the likelier mistake.
      setFocus(0);
      const candidate = provider ? { name: provider.name, key: typed } : serverCandidate(app, address.text, typed);
      const models = await modelsOf(app, candidate, signal).catch((error: unknown) => {
        if (error instanceof ModelError && error.failure === 'auth') setFocus(inputs.length - 1);
        throw error;
      });
      setFocus(inputs.length - 1);
      setListed({ candidate, models, choices: modelChoices(candidate.name, models, provider?.defaultModel) });
    });
  }

  function choose({ candidate, models }: Listed, model: string): void {
    setListed(undefined);
    setTried({ candidate, model });
    check.run(`Asking ${model} for one word…`, async (signal) => {
      // Some providers list their models to anyone, so only an answer proves a key.
      if (candidate.key || !models.includes(model)) await tryModel(app, candidate, model, signal);
      signal.throwIfAborted();
      onDone(saveCandidate(app, candidate, model));
    });
  }

  function handle(event: InputEvent): boolean {
    const step = keyOf(event) === 'tab' ? 1 : keyOf(event) === 'shift+tab' ? -1 : stepOf(event);
    if (isCancel(event, keymap)) (check.doing && inputs.length > 0 ? check.cancel : onBack)();
    else if (check.doing) return event.type !== 'mouse';
    else if (keyOf(event) === 'ctrl+s' && tried)
      check.run('Saving…', async () => onDone(saveCandidate(app, tried.candidate, tried.model)));
    else if (step) setFocus((focus + step + inputs.length) % Math.max(1, inputs.length));
    else if (keyOf(event) !== 'enter') return inputs[focus]?.field.handle(event) ?? false;
    else if (focus < inputs.length - 1 && !check.failure) setFocus(focus + 1);
    else connect();
    return true;
  }

  useInputEvents(handle, { active: !listed });
  useEffect(() => {
    if (inputs.length === 0) connect();
  }, []);

  if (listed)
    return (
      <ChoicePicker
        choices={listed.choices}
        maxHeight={maxHeight}
        onPick={(command) => choose(listed, modelOf(command))}
        onClose={() => (inputs.length > 0 ? setListed(undefined) : onBack())}
      />
    );
  const width = innerWidth(columns);
  const fields = inputs.map(({ label, field, placeholder }, at) => {
    const drawn = field.draw(width - LABEL_WIDTH, placeholder);
    if (at === focus && !check.doing) return pad(theme.bold(theme.accent(label)), LABEL_WIDTH) + drawn;
    return pad(theme.muted(label), LABEL_WIDTH) + drawn.replace(CARET, '');
  });
  const keysFile = homeRelative(app.paths.keysFile, app.env.HOME ?? '');
  const note = check.failure
    ? hang(wrap(sanitizeLine(check.failure), width - 2), theme.error('✗ '))
    : wrap(theme.muted(sanitizeLine(check.doing || `A key is saved in ${keysFile}, which only you can read.`)), width);
  const back = `${keymap.label('stop')} ${check.doing ? 'cancel' : 'back'}`;
  const next = check.failure ? ['enter try again', tried ? 'ctrl+s save anyway' : ''] : ['enter continue'];
  const frame = {
    title: `Connect to ${provider?.name ?? 'a server'}`,
    hints: check.doing ? [back] : [...next, back, inputs.length > 1 ? 'tab next field' : ''],
  };
  const body = [...fields, ...(fields.length > 0 ? [''] : []), ...note].slice(0, maxHeight - 2);
  return <Lines lines={drawFrame(frame, body, columns, theme)} />;
}

/** The first run, and `/auth`. */
export function Setup({ app, maxHeight, onDone, onDemo, onClose }: SetupProps): ReactNode {
  const { theme, columns } = useScreen();
  const [probe, setProbe] = useState<{ models?: string[] }>();
  const [picked, setPicked] = useState<string>();
  const offersDemo = onDemo !== undefined;
  const choices = useMemo(
    () => probe && providerChoices(app.providers.list(), probe.models, offersDemo),
    [app, probe, offersDemo],
  );
  useEffect(() => {
    const stop = new AbortController();
    void findLocalServers(app.env, stop.signal).then((found) =>
      setProbe({ models: found.find(({ kind }) => kind === 'ollama')?.models.map(({ id }) => id) }),
    );
    return () => stop.abort();
  }, [app]);

  if (!choices)
    return <Lines lines={drawFrame({ title: 'Set up' }, ['Looking for keys and servers…'], columns, theme)} />;
  if (picked === undefined) {
    const pick = (command: string): void => (command === DEMO ? onDemo?.() : setPicked(command));
    return <ChoicePicker choices={choices} maxHeight={maxHeight} onPick={pick} onClose={onClose} />;
  }
  const provider = app.providers.list().find(({ name }) => name === picked);
  return <Connect {...{ app, provider, maxHeight, onDone }} onBack={() => setPicked(undefined)} />;
}
