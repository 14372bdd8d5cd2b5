const REPEATS = 4;
/** Long enough to let a ruler of 120 dashes through. */
const SHORTEST_RUN = 160;
const LONGEST_UNIT = 600;

/** Whether the text ends in one piece written again and again, which a model does not recover from. */
export function isRepeating(text: string): boolean {
  const last = text.length - 1;
  for (let unit = 1; unit <= LONGEST_UNIT; unit++) {
    const run = Math.max(unit * REPEATS, SHORTEST_RUN);
    if (run > text.length) return false;
    let same = 0;
    while (same < run - unit && text[last - same] === text[last - same - unit]) same++;
    if (same === run - unit) return true;
  }
  return false;
}
