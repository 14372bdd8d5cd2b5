/** What every request must get past. */
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { hostname } from 'node:os';
import { isLoopback } from '../../support/loopback.js';
import type { ServiceConfig } from '../config.js';
import { type Env, type Service, fail } from './context.js';

export function strictHeaders(config: ServiceConfig): MiddlewareHandler {
  const [self, none] = [["'self'"], ["'none'"]];
  return secureHeaders({
    contentSecurityPolicy: {
      ...{ defaultSrc: none, baseUri: none, formAction: none, frameAncestors: none },
      ...{ scriptSrc: self, styleSrc: self, imgSrc: self, fontSrc: self, connectSrc: self },
      requireTrustedTypesFor: ["'script'"],
    },
    strictTransportSecurity: config.tls ? 'max-age=31536000' : false,
    xFrameOptions: 'DENY',
  });
}

/**
 * A page elsewhere can reach a loopback service through a name of its own, or by a form. The port of the Host is
 * not compared, since an SSH tunnel changes it.
 */
export function sameSite(config: ServiceConfig): MiddlewareHandler {
  const names = [config.address.toLowerCase(), ...config.names, ...(config.tls ? [hostname().toLowerCase()] : [])];
  return async (c, next) => {
    const url = new URL(c.req.url);
    const name = url.hostname.replace(/^\[|\]$/g, '');
    if (!isLoopback(name) && !names.includes(name)) {
      fail(403, `This service does not answer to the name ${name}.`, 'Add the name to service.names in the config.');
    }
    const origin = c.req.header('origin');
    if (origin !== undefined && origin !== `http://${url.host}` && origin !== `https://${url.host}`) {
      fail(403, 'The request comes from the page of another site.', "Use the service's own page.");
    }
    await next();
  };
}

/** Buckets that hold a minute's requests and refill evenly. */
class Allowance {
  private readonly buckets = new Map<string, { left: number; at: number }>();

  constructor(private readonly perMinute: number) {}

  take(key: string): boolean {
    const now = performance.now();
    const last = this.buckets.get(key) ?? { left: this.perMinute, at: now };
    const left = Math.min(this.perMinute, last.left + ((now - last.at) * this.perMinute) / 60_000);
    this.buckets.set(key, { left: left >= 1 ? left - 1 : left, at: now });
    return left >= 1;
  }
}

const STRANGERS_PER_MINUTE = 60;

/** Strangers share one allowance and each user has their own, so that no flood locks a user out. */
export function authenticate({ config, tokens }: Service): MiddlewareHandler<Env> {
  const [users, strangers] = [new Allowance(config.requests_per_minute), new Allowance(STRANGERS_PER_MINUTE)];
  return async (c, next) => {
    const token = /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1] ?? '';
    const user = tokens.userOf(token);
    if (!(user ? users.take(user.name) : strangers.take(''))) {
      c.header('Retry-After', '5');
      fail(429, 'There are too many requests.', 'Wait a few seconds.');
    }
    if (!user) {
      c.header('WWW-Authenticate', 'Bearer realm="stigwright"');
      fail(401, token ? 'That token is not valid.' : 'A token is needed.', '`stigwright token add NAME` makes one.');
    }
    if (user.role !== 'operator' && !['GET', 'HEAD'].includes(c.req.method)) {
      fail(403, `${user.name} is an auditor, and can change nothing.`, 'Ask an operator.');
    }
    c.set('user', user);
    c.set('token', token);
    c.header('Cache-Control', 'no-store');
    await next();
  };
}
