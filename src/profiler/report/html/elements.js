// Strings only ever become text nodes, so nothing in a report can be taken for markup.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false));
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(document.querySelector('svg').namespaceURI, tag), attributes, children);

// The report's sentences put names in backquotes.
const prose = (text) => text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? html('code', {}, part) : part.replaceAll(' -> ', ' \u2192 ')));

const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

// Draws `items` into `parent` a page at a time, and returns the button that asks for the next page.
// A list with a `name` is as long as it was when the reader comes back to it.
function paged(parent, items, pageSize, draw, name = null) {
  let shown = 0;
  const more = html('button', {class: 'control more', onclick: () => {
    const last = parent.lastElementChild;
    showUntil(shown + pageSize);
    if (name) remember({[name]: shown});
    last.nextElementSibling.querySelector('a')?.focus();
  }});
  function showUntil(end) {
    parent.append(...items.slice(shown, end).flatMap((item, i) => draw(item, shown + i)));
    shown = end;
    more.hidden = shown >= items.length;
    more.textContent = more.hidden ? '' : `Show more (${items.length - shown} left)`;
  }
  showUntil(history.state?.[name] ?? pageSize);
  return more;
}

function section(id, heading, items, pageSize, draw, list = html('div'), frame = list) {
  if (items.length === 0) return null;
  return html('section', {id}, html('h2', {tabindex: -1}, heading), frame, paged(list, items, pageSize, draw, id));
}

// `share` is from 0 to 1, or null for a figure that has no bar.
function gauge(text, share, className = '') {
  const fill = share !== null && html('span', {class: 'fill', style: `width:${100 * Math.min(share, 1)}%`});
  return html('div', {class: `gauge ${className}`}, html('span', {}, text),
              html('span', {class: fill ? 'track' : 'track empty'}, fill));
}

// A picture is laid out for the width that it gets, so that its text keeps its size.
const canvasWidth = () => Math.min(1056, document.querySelector('main').clientWidth - 34);

const picture = (caption, summary, height, shapes) =>
  html('figure', {}, html('figcaption', {}, html('b', {}, caption), `: ${summary}`),
       svg('svg', {viewBox: `0 0 ${canvasWidth()} ${height}`, role: 'img', 'aria-label': summary}, shapes));

// A key is painted by the code that paints the picture, so the two cannot differ.
function legend(keys) {
  return html('div', {class: 'legend'}, keys.map(([text, paint]) =>
    html('span', {}, svg('svg', {class: 'swatch', viewBox: '0 0 16 12'}, paint({width: 16, height: 12})), text)));
}
