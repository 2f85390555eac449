// Preloaded into other people's servers, which would otherwise listen on every interface. Prints the port.
import net from 'node:net';

const { listen } = net.Server.prototype;
net.Server.prototype.listen = function (port, ...rest) {
  if (typeof rest[0] === 'string') return listen.call(this, port, ...rest);
  this.once('listening', () => console.log(`port=${this.address().port}`));
  // Given a host, Node listens only after a look-up, and some callers read the address at once.
  return listen.call(this, net._createServerHandle('127.0.0.1', Number(port), 4), ...rest);
};
