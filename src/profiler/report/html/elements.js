// Strings only ever become text nodes, so nothing in a report can be taken for markup.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== null && child !== false));
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(document.querySelector('svg').namespaceURI, tag), attributes, children);

// Draws `items` into `parent` a page at a time, and returns the button that asks for the next page.
function paged(parent, items, pageSize, draw) {
  let shown = 0;
  const more = html('button', {class: 'control more', onclick: showPage});
  function showPage() {
    parent.append(...items.slice(shown, shown + pageSize).flatMap((item, i) => draw(item, shown + i)));
    shown += pageSize;
    more.hidden = shown >= items.length;
    more.textContent = more.hidden ? '' : `Show more (${items.length - shown} left)`;
  }
  showPage();
  return more;
}

// `share` is from 0 to 1, or null for a figure that has no bar.
function gauge(text, share, className = '') {
  const fill = share !== null && html('span', {class: 'fill', style: `width:${100 * Math.min(share, 1)}%`});
  return html('div', {class: `gauge ${className}`}, text, html('span', {class: fill ? 'track' : 'track empty'}, fill));
}
