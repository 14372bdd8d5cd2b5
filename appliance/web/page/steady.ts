/**
 * A press reaches only the button at which it was aimed. The page changes under the reader's hand, by their own click
 * or by news from the service, so this watches every button, whichever view drew it. One that takes another control's
 * place is out of action for a moment, and for as long as the pointer has not moved since. A key is aimed by
 * the focus and not by the place, so it is turned away only from a button that is new, or has a new label.
 */

/** Longer than the slowest double click. */
const SETTLE_MS = 800;
/** A node of the graph only opens its item, as a link does, and there may be thousands. */
const BUTTONS = 'button:not(.node)';
const CONTROLS = 'a, button, input, select, summary';

interface Place {
  control: Element;
  /** Without its figures, which may count on. */
  label: string;
  box: DOMRect;
}

const labelOf = (control: Element): string => control.textContent?.replace(/\P{L}/gu, '') ?? '';
const placeOf = (control: Element): Place => ({
  control,
  label: labelOf(control),
  box: control.getBoundingClientRect(),
});
const isSame = (a: Place, b?: Place): boolean => a.control === b?.control && a.label === b.label;
const overlap = ({ box: a }: Place, { box: b }: Place): boolean =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const stayed = (a: Place, b: Place): boolean =>
  isSame(a, b) && Math.abs(a.box.x - b.box.x) < 1 && Math.abs(a.box.y - b.box.y) < 1;

/** On the screen, and under no dialog or drawer. */
function isInReach({ control, box }: Place): boolean {
  const x = box.x + box.width / 2;
  const edges = box.bottom > 0 && box.top < innerHeight ? [box.top + 2, box.bottom - 2] : [];
  return edges.some((y) => control.contains(document.elementFromPoint(x, y)));
}

class Steady {
  private pointer?: { x: number; y: number };
  private places: Place[] = [];
  /** Those that a control has lately left. */
  private vacated: (Place & { at: number })[] = [];
  private readonly settling = new Map<Element, number>();
  /** Each button's label at the last change. */
  private readonly labels = new WeakMap<Element, string>();
  /** Those of the settling buttons that have done more than move. */
  private readonly unread = new Set<Element>();
  /** The button that came under the pointer, rather than the pointer to it. */
  private intruder?: Element;
  private lastClicked?: Place;

  constructor(private readonly refused: () => void) {}

  /** For what the reader moves themselves, as by scrolling. */
  measure(): void {
    const pointed = this.pointed();
    const buttons = [...document.querySelectorAll(BUTTONS)].map(placeOf).filter(isInReach);
    this.places = pointed && !pointed.matches(BUTTONS) ? [...buttons, placeOf(pointed)] : buttons;
  }

  changed(): void {
    const [before, now] = [this.places, performance.now()];
    this.measure();
    const left = before.filter((old) => !this.places.some((place) => stayed(old, place)));
    this.vacated = [
      ...this.vacated.filter(({ at }) => now - at < SETTLE_MS),
      ...left.map((old) => ({ ...old, at: now })),
    ];
    for (const place of this.places) {
      const { control } = place;
      if (!control.matches(BUTTONS) || before.some((old) => stayed(old, place))) continue;
      const displaces = [...before, ...this.vacated].some((other) => !isSame(place, other) && overlap(place, other));
      // A dialog takes the focus, and so the place of the button that opened it.
      if (!displaces && !control.closest('dialog')) continue;
      this.hold(control);
      if (this.labels.get(control) !== place.label || control.closest('dialog')) this.unread.add(control);
      if (control === this.pointed()) this.intruder = control;
    }
    for (const button of document.querySelectorAll(BUTTONS)) this.labels.set(button, labelOf(button));
  }

  point({ type, clientX: x, clientY: y, pointerType }: PointerEvent): void {
    this.pointer = { x, y };
    if (type === 'pointermove' || pointerType === 'touch') this.intruder = undefined;
    if (type === 'pointerdown') this.measure();
  }

  click(event: MouseEvent): void {
    const control = (event.target as Element).closest('a, button');
    const place = control ? placeOf(control) : undefined;
    const stray = place && event.detail > 1 && !isSame(place, this.lastClicked);
    const byKey = event.detail === 0;
    const early =
      control && (byKey ? this.unread.has(control) : this.settling.has(control) || control === this.intruder);
    if (!stray && !early) return void (this.lastClicked = place);
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!early) return;
    this.intruder = undefined;
    this.hold(control);
    if (event.detail < 2) this.refused();
  }

  private pointed(): Element | undefined {
    const { x = -1, y = -1 } = this.pointer ?? {};
    return document.elementFromPoint(x, y)?.closest(CONTROLS) ?? undefined;
  }

  /** It keeps the focus, as a disabled button would not. */
  private hold(button: Element): void {
    window.clearTimeout(this.settling.get(button));
    button.setAttribute('aria-disabled', 'true');
    const release = (): void => {
      this.settling.delete(button);
      this.unread.delete(button);
      button.removeAttribute('aria-disabled');
    };
    this.settling.set(button, window.setTimeout(release, SETTLE_MS));
  }
}

/** A key that is held down presses once. */
function dropRepeats(event: KeyboardEvent): void {
  if (!event.repeat || event.key !== 'Enter' || event.target instanceof HTMLTextAreaElement) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** `refused` hears of each single press that was turned away. Returns the function that ends the watch. */
export function keepSteady(refused: () => void): () => void {
  const [steady, end] = [new Steady(refused), new AbortController()];
  const first = { capture: true, signal: end.signal };
  const observer = new MutationObserver(() => steady.changed());
  observer.observe(document.body, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ['open', 'class'],
  });
  for (const type of ['scroll', 'resize', 'toggle']) window.addEventListener(type, () => steady.measure(), first);
  for (const type of ['pointermove', 'pointerdown'] as const)
    window.addEventListener(type, (event) => steady.point(event), first);
  window.addEventListener('click', (event) => steady.click(event), first);
  window.addEventListener('keydown', dropRepeats, first);
  return () => {
    end.abort();
    observer.disconnect();
  };
}
