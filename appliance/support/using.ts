/** Closes what was opened, however the work ends. The work is synchronous. */
export function using<Opened extends { close(): unknown }, T>(opened: Opened, work: (opened: Opened) => T): T {
  try {
    return work(opened);
  } finally {
    opened.close();
  }
}
