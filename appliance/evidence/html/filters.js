/* global document, location, addEventListener, Option */
const form = document.getElementById('filters');
const items = [...document.querySelectorAll('#items .item')];
const selects = [...document.querySelectorAll('#filters select')];
let texts;

/** Each piece of text is kept apart from the next, so that no match spans a label and its value. */
function textOf(node) {
  return node.hasChildNodes() ? [...node.childNodes].map(textOf).join(' ') : node.textContent.toLowerCase();
}

function filter() {
  const words = form.elements.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = selects.filter((select) => select.value);
  if (words.length > 0) texts ??= items.map(textOf);
  items.forEach((item, at) => {
    const fits = chosen.every(({ name, value }) => item.dataset[name] === value);
    item.hidden = !fits || !words.every((word) => texts[at].includes(word));
  });
  const by = [...chosen.map(({ value }) => value), ...words.map((word) => `“${word}”`)].join(', ');
  const shown = items.filter((item) => !item.hidden).length;
  document.getElementById('shown').textContent = `${shown} of ${items.length} shown${by && `, filtered by ${by}`}`;
}

function expand({ target: button }) {
  const open = button.textContent === 'Open all';
  for (const part of document.querySelectorAll(open ? 'details:not([hidden])' : 'details')) part.open = open;
  button.textContent = open ? 'Close all' : 'Open all';
}

function reveal(hash) {
  const item = items.find(({ id }) => `#${id}` === hash);
  if (!item) return;
  if (item.hidden) form.reset();
  filter();
  item.open = true;
  item.scrollIntoView();
}

if (form) {
  for (const select of selects) {
    const values = new Set(items.map((item) => item.dataset[select.name]).filter(Boolean));
    select.append(...[...values].sort().map((value) => new Option(value, value)));
    select.hidden = values.size === 0;
  }
  form.hidden = false;
  form.addEventListener('input', filter);
  form.addEventListener('submit', (event) => event.preventDefault());
  form.elements.expand.addEventListener('click', expand);
  addEventListener('click', (event) => reveal(event.target.hash));
  filter();
  reveal(location.hash);
}
