// Reaching the server. Its password is read here, and kept out of every message.

import type { Redis, RedisOptions } from 'ioredis';
import { TreefitError } from '../core/errors.js';
import { refuseOption } from '../core/options.js';

/** A URL, the options of an ioredis client, or a client whose options are to be copied. */
export type Connection = string | (RedisOptions & { readonly url?: string }) | Redis;

type ClientModule = { readonly Redis: typeof Redis };

const URL_FORM = 'redis://[user:password@]host[:port][/database], or rediss:// for TLS';
/** A command waits while its client reconnects, and whoever sent it decides for how long. */
const CLIENT_OPTIONS = {
  lazyConnect: true,
  enableOfflineQueue: true,
  maxRetriesPerRequest: null,
  retryStrategy: (attempts: number) => Math.min(attempts * 100, 1000),
  disconnectTimeout: 0,
  keyPrefix: '',
} satisfies RedisOptions;

export function unavailable(message: string): TreefitError {
  return new TreefitError('QUEUE_UNAVAILABLE', message);
}

export async function loadPeers(): Promise<[typeof import('bullmq'), ClientModule]> {
  try {
    return await Promise.all([import('bullmq'), import('ioredis')]);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw unavailable('A queue needs two more packages. Install them beside treefit: npm install bullmq ioredis');
  }
}

function parseUrl(text: string): RedisOptions {
  try {
    const { protocol, hostname, port, username, password, pathname, search, hash } = new URL(text);
    // With a bare / ? or # in it, the start of a password would be taken for the port.
    if (/^rediss?:$/.test(protocol) && hostname && /^\/?\d*$/.test(pathname + search + hash)) {
      return {
        host: hostname.replace(/^\[|\]$/g, ''),
        ...(port && { port: Number(port) }),
        ...(username && { username: decodeURIComponent(username) }),
        ...(password && { password: decodeURIComponent(password) }),
        ...(pathname.length > 1 && { db: Number(pathname.slice(1)) }),
        ...(protocol === 'rediss:' && { tls: {} }),
      };
    }
  } catch {
    // The parser's error holds the whole URL.
  }
  return refuseOption(`The server's URL must be ${URL_FORM}. Percent-encode any signs in the password.`);
}

function readConnection(connection: Connection): RedisOptions {
  if (typeof connection === 'string') return parseUrl(connection);
  if ('options' in connection) return connection.options;
  const { url, ...options } = connection;
  return url ? { ...options, ...parseUrl(url) } : options;
}

export class Server {
  readonly #options: RedisOptions;
  readonly address: string;

  constructor(connection: Connection) {
    this.#options = readConnection(connection);
    const { host, port, path, sentinels, name } = this.#options;
    const address = sentinels ? name : (path ?? (host && (port ? `${host}:${port}` : host)));
    this.address = address || refuseOption('`connection` must name one server, by a URL or by its host or path.');
  }

  /** The client's errors hold the commands that they answer, so only this much of them is passed on. */
  explain(error: unknown): string {
    const { message, code } = error as NodeJS.ErrnoException;
    const { password } = this.#options;
    // A server that does not know a command quotes its arguments.
    const reason = (message || code || String(error)).replace(/, with args beginning with.*|\.$/s, '');
    return password ? reason.replaceAll(password, '***') : reason;
  }

  createClient({ Redis }: ClientModule): Redis {
    // With no listener, the client would log its errors.
    return new Redis({ ...this.#options, ...CLIENT_OPTIONS, replyMapping: undefined }).on('error', () => {});
  }

  /** The first fault ends it, since a wrong address or password will not mend. */
  connect(client: Redis, seconds: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const refuse = (error: unknown): void => {
        const problem = `Cannot use the Redis server at ${this.address} (${this.explain(error)}).`;
        reject(unavailable(`${problem} Check that it is running, and its address and password.`));
      };
      const timer = setTimeout(refuse, seconds * 1000, `no answer in ${seconds} s`).unref();
      client.once('error', refuse);
      void client
        .connect()
        .then(resolve, refuse)
        .finally(() => clearTimeout(timer));
    });
  }
}
