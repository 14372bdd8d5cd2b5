import { execFile } from 'node:child_process';
import type { Log } from './station.js';

/**
 * Tells systemd that the service is ready, and feeds its watchdog until the returned function is called.
 * Node has no datagram sockets of the kind needed, so this goes through systemd-notify: set `NotifyAccess=all`.
 */
export function notifySystemd(log: Log): () => void {
  const { NOTIFY_SOCKET, WATCHDOG_USEC, WATCHDOG_PID = String(process.pid) } = process.env;
  if (!NOTIFY_SOCKET) return () => undefined;
  const notify = (message: string): void => {
    execFile('systemd-notify', [message], (error) => error && log(`Cannot tell systemd ${message}: ${error.message}`));
  };
  notify('READY=1');
  const everyMs = Number(WATCHDOG_USEC) / 1000 / 3;
  const watched = everyMs > 0 && WATCHDOG_PID === String(process.pid);
  const timer = watched ? setInterval(() => notify('WATCHDOG=1'), everyMs) : undefined;
  return () => clearInterval(timer);
}
