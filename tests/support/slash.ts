/** Runs a slash command as a front end would. Confirmations get a yes unless `answer` says otherwise. */
export function slash(session, line, options = {}) {
  return session.command(line, { interactive: true, answer: () => ({ choice: 'yes' }), ...options });
}

/** Runs the user's own `!command` to its end. */
export function shell(session, command) {
  return new Promise((resolve) => {
    session.subscribe((event) => event.type === 'shell_result' && resolve(event));
    session.send({ type: 'shell', command });
  });
}
