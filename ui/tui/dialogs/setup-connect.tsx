import { Box, Text } from 'ink';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Choices, ProviderOffer, RunningServer } from '../../../src/index.ts';
import {
  CairnError,
  type ModelWindow,
  messageOf,
  type ProviderCandidate,
  type ProviderSetup,
  RefusedError,
} from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { DIALOG_CHROME, Dialog } from '../components/dialog.tsx';
import { Label } from '../components/label.tsx';
import { type Field, TextField, useField } from '../components/text-field.tsx';
import { Viewport } from '../components/viewport.tsx';
import { isCancel, keyOf, stepOf, useInputEvents } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import { ChoicePicker } from './choice-picker.tsx';
import type { SetupSettings } from './dialog-props.ts';
import { modelChoices, modelOf, titleOf } from './setup-choices.ts';
import { LEAN, LeanOffer } from './setup-lean.tsx';

/** What is now the default. */
export interface Saved {
  /** `provider/model`. */
  ref: string;
  /** In tokens, where the server said. */
  window?: number;
  profile?: string;
}

interface ConnectProps {
  setup: ProviderSetup;
  settings: SetupSettings;
  maxHeight: number;
  /** Undefined for a server that is not known yet. */
  provider: ProviderOffer | undefined;
  /** The provider's server, if it was found running. */
  server: RunningServer | undefined;
  onDone(saved: Saved): void;
  onBack(): void;
}

interface Listed {
  candidate: ProviderCandidate;
  models: string[];
  choices: Choices;
}

interface Input {
  label: string;
  field: Field;
  placeholder: string;
  masked?: boolean;
}

const LABEL_WIDTH = 8;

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
        .then(() => '', messageOf)
        .then((failure) => signal.aborted || setState({ doing: '', failure }));
    },
    cancel(): void {
      running.current?.abort();
      setState({ doing: '', failure: '' });
    },
  };
}

function parseKey(typed: string): string | undefined {
  const key = typed.trim();
  if (/[^\x21-\x7e]/.test(key)) throw new CairnError('A key is one word of printable ASCII. Copy it again.');
  return key || undefined;
}

function keyPlaceholder(provider: ProviderOffer | undefined): string {
  if (provider?.key === 'saved') return 'enter keeps the saved key';
  return provider?.needsKey ? 'paste it here' : 'optional';
}

/** Takes one provider's address and key, checks them, and lets the user choose a model. */
export function Connect({ setup, settings, provider, server, maxHeight, onDone, onBack }: ConnectProps): ReactNode {
  const { theme, keymap } = useScreen();
  const address = useField();
  const key = useField();
  const [focus, setFocus] = useState(0);
  const [listed, setListed] = useState<Listed>();
  /** Set while the model that was just chosen is being tried, and after it has failed. */
  const [tried, setTried] = useState<{ candidate: ProviderCandidate; model: string }>();
  const check = useCheck();
  const [small, setSmall] = useState<ModelWindow>();
  const takesAddress = !provider?.baseUrl;
  const takesKey =
    !server && provider?.name !== 'ollama' && provider?.key !== 'environment' && provider?.key !== 'command';
  const example = provider?.name === 'azure' ? 'https://your-resource.openai.azure.com' : 'http://127.0.0.1:8080/v1';
  const inputs: Input[] = [
    ...(takesAddress ? [{ label: 'Address', field: address, placeholder: example }] : []),
    ...(takesKey ? [{ label: 'Key', field: key, placeholder: keyPlaceholder(provider), masked: true }] : []),
  ];

  function connect(): void {
    setTried(undefined);
    check.run('Asking for its models…', async (signal) => {
      const typed = parseKey(key.text);
      if (provider?.needsKey && provider.key === 'none' && !typed) throw new CairnError('Paste or type the key first.');
      // Unless it is the key that is refused, the address is the likelier mistake.
      setFocus(0);
      const candidate = provider?.baseUrl
        ? { name: provider.name, key: typed }
        : setup.serverAt(address.text, typed, provider?.name);
      const models = await setup.listModels(candidate, signal).catch((error: unknown) => {
        if (error instanceof RefusedError) setFocus(inputs.length - 1);
        throw error;
      });
      setFocus(inputs.length - 1);
      setListed({
        candidate,
        models,
        choices: modelChoices(provider ? titleOf(provider) : candidate.name, models, provider?.defaultModel, server),
      });
    });
  }

  function finish(candidate: ProviderCandidate, model: string, window?: ModelWindow, profile?: string): void {
    const ref = setup.save(candidate, model);
    if (profile) settings.saveProfile(profile);
    onDone({ ref, window: window?.tokens, profile });
  }

  function choose({ candidate, models }: Listed, model: string): void {
    setListed(undefined);
    setTried({ candidate, model });
    check.run(server ? `Loading ${model}, to learn its window…` : `Trying ${model}…`, async (signal) => {
      // Some providers list their models to anyone, so only an answer proves a key. Azure lists more than is deployed.
      const unproved = candidate.key || (provider && takesAddress) || !models.includes(model);
      if (unproved) await setup.tryModel(candidate, model, signal);
      const window = await setup.windowOf(candidate, model, signal);
      signal.throwIfAborted();
      if (window?.remedy && settings.defaultProfile() !== LEAN) setSmall(window);
      else finish(candidate, model, window);
    });
  }

  function save(window?: ModelWindow, profile?: string): void {
    setSmall(undefined);
    if (tried) check.run('Saving…', async () => finish(tried.candidate, tried.model, window, profile));
  }

  function handle(event: InputEvent): boolean {
    const step = keyOf(event) === 'tab' ? 1 : keyOf(event) === 'shift+tab' ? -1 : stepOf(event);
    if (isCancel(event, keymap)) (check.doing && inputs.length > 0 ? check.cancel : onBack)();
    else if (check.doing) return event.type !== 'mouse';
    else if (keyOf(event) === 'ctrl+s' && tried) save();
    else if (step) setFocus((focus + step + inputs.length) % Math.max(1, inputs.length));
    else if (keyOf(event) !== 'enter') return inputs[focus]?.field.handle(event) ?? false;
    else if (focus < inputs.length - 1 && !check.failure) setFocus(focus + 1);
    else connect();
    return true;
  }

  useInputEvents(handle, { active: !listed && !small });
  useEffect(() => {
    if (inputs.length === 0) connect();
  }, []);

  if (small)
    return (
      <LeanOffer
        window={small}
        maxHeight={maxHeight}
        onAnswer={(lean) => save(small, lean ? LEAN : undefined)}
        onBack={onBack}
      />
    );
  if (listed)
    return (
      <ChoicePicker
        choices={listed.choices}
        maxHeight={maxHeight}
        onPick={(command) => choose(listed, modelOf(command))}
        onClose={() => (inputs.length > 0 ? setListed(undefined) : onBack())}
      />
    );
  const back = `${keymap.label('stop')} ${check.doing ? 'cancel' : 'back'}`;
  const next = check.failure ? ['enter try again', tried && 'ctrl+s save anyway'] : ['enter continue'];
  const hints = check.doing ? [back] : [...next, back, inputs.length > 1 && 'tab next field'];
  const promise = takesKey
    ? `A key is saved in ${settings.keysFile}, which only you can read.`
    : 'Nothing is saved until it answers.';
  const note = check.failure || check.doing || promise;
  return (
    <Dialog title={`Connect to ${provider ? titleOf(provider) : 'a server'}`} hints={hints}>
      <Viewport maxHeight={maxHeight - DIALOG_CHROME}>
        {inputs.map(({ label, ...input }, at) => {
          const focused = at === focus && !check.doing;
          const name = (
            <Box width={LABEL_WIDTH}>
              <Label color={focused ? 'accent' : 'muted'} bold={focused}>
                {label}
              </Label>
            </Box>
          );
          return <TextField key={label} label={name} focus={focused} {...input} />;
        })}
        <Box marginTop={inputs.length > 0 ? 1 : 0}>
          {check.failure && (
            <Box width={2} flexShrink={0}>
              <Label color="error">✗</Label>
            </Box>
          )}
          <Text color={check.failure ? undefined : theme.color('muted')}>{sanitizeLine(note)}</Text>
        </Box>
      </Viewport>
    </Dialog>
  );
}
