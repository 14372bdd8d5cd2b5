/** An SVG with one bar for each arm: its time, by what it was spent on. */
import { type Markup, markup } from '../appliance/evidence/html/markup.js';
import type { ArmFigures, Figures } from './figures.js';

/** The model is left out, since it works while the guest does. A wait for it falls under the rest. */
const PARTS = [
  { label: 'Full scans', colour: '#4c78a8', phases: ['survey'] },
  { label: 'Fixes', colour: '#e0912f', phases: ['apply'] },
  { label: 'Scans and fixes in one', colour: '#9d755d', phases: ['remediate'] },
  { label: 'Grading', colour: '#54a24b', phases: ['grade', 'brief'] },
  { label: 'Guards and reverts', colour: '#b279a2', phases: ['health', 'checkpoint', 'revert'] },
  { label: 'Reboots', colour: '#72b7b2', phases: ['restart'] },
];
const REST = { label: 'The rest', colour: '#bab0ac' };
const [WIDTH, MARGIN, BAR, ROW] = [820, 20, 700, 62];

function row(arm: ArmFigures, top: number, scale: number): Markup {
  let left = MARGIN;
  const shapes = PARTS.map(({ colour, phases }) => {
    const width = Math.round(scale * phases.reduce((sum, phase) => sum + (arm.phases[phase] ?? 0), 0));
    left += width;
    return (
      width > 0 && markup`<rect x="${left - width}" y="${top + 8}" width="${width}" height="24" fill="${colour}"/>`
    );
  });
  const whole = Math.round(scale * arm.ms);
  return markup`
    <text x="${MARGIN}" y="${top}"><tspan font-weight="bold">${arm.name}</tspan><tspan dx="12">${arm.holding} rules hold; hollow passes: ${arm.notInEffect.length}; failed guards: ${arm.unhealthy.length}</tspan></text>
    <rect x="${MARGIN}" y="${top + 8}" width="${whole}" height="24" fill="${REST.colour}"/>${shapes}
    <text x="${MARGIN + whole + 8}" y="${top + 25}">${Math.round(arm.ms / 1000)} s</text>`;
}

export function chartOf({ arms }: Figures): string {
  const scale = BAR / Math.max(...arms.map(({ ms }) => ms));
  const bottom = 30 + ROW * arms.length;
  let left = MARGIN;
  const legend = [...PARTS, REST].map(({ label, colour }) => {
    const x = left;
    left += 34 + 6 * label.length;
    return markup`<rect x="${x}" y="${bottom - 10}" width="12" height="12" fill="${colour}"/><text x="${x + 17}" y="${bottom}" font-size="12">${label}</text>`;
  });
  return markup`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 18}" font-family="sans-serif" font-size="14" fill="#1f2328" role="img">
    <title>Time to harden the same guest</title>
    <rect width="100%" height="100%" fill="#fff"/>${arms.map((arm, at) => row(arm, 30 + ROW * at, scale))}
    ${legend}</svg>
  `.source;
}
