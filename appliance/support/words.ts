/** Times and amounts, as people read them. */

/** In the appliance's time zone, which is also that of `--until` and the schedule. */
export function clockTime(at: number): string {
  return new Date(at).toLocaleString('sv-SE');
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 120) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** "3 FIXED, 1 SKIPPED", leaving out what there is none of. */
export function amounts(counts: Record<string, number>): string {
  const some = Object.entries(counts).filter(([, number]) => number > 0);
  return some.map(([name, number]) => `${number} ${name}`).join(', ') || 'none';
}

export function countBy<Key extends string>(
  items: { [Name in Key]?: string | null }[],
  key: Key,
): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const item of items) counts[item[key] ?? 'none'] = (counts[item[key] ?? 'none'] ?? 0) + 1;
  return counts;
}

export function someOf(names: string[], most: number): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

export function size(bytes: number): string {
  return bytes < 2 ** 30 ? `${Math.round(bytes / 2 ** 20)} MiB` : `${(bytes / 2 ** 30).toFixed(1)} GiB`;
}
