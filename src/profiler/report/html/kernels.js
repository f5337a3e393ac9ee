// The table of kernels. A cell is [text, value], and in a diff [text, value, text after, value after].
const EFFICIENCIES = ['load', 'store', 'atomic'];

function drawFigure(cell, heading) {
  const [text, value, textAfter, valueAfter] = cell;
  const isEfficiency = EFFICIENCIES.includes(heading);
  const full = isEfficiency ? 100 : Math.max(value ?? 0, valueAfter ?? 0) || 1;
  const share = (part) => (part === null ? null : part / full);
  if (cell.length === 2 || text === textAfter) return isEfficiency ? gauge(text, share(value)) : text;
  if (!isEfficiency && heading !== 'time') return [html('div', {class: 'before'}, text), `\u2192 ${textAfter}`];
  return [gauge(text, share(value), 'before'), gauge(`\u2192 ${textAfter}`, share(valueAfter), 'after')];
}

// The address names the column, after a minus sign for the largest first. What is unknown sorts last either way.
function sortedRows(rows, sort) {
  if (!sort) return rows;
  const direction = sort.startsWith('-') ? -1 : 1;
  const column = report.table.columns.findIndex(([heading]) => heading === sort.replace(/^-/, ''));
  return [...rows].sort((first, second) => {
    if (column < 0) return direction * first.label.localeCompare(second.label);
    const [a, b] = [first, second].map((row) => row.cells[column].at(-1));
    return a === null || b === null ? (a === null) - (b === null) : direction * (a - b);
  });
}

const drawRegression = ({regression}) => regression && html('span', {class: 'badge'}, regression);

const drawMeanings = () => html('details', {}, html('summary', {}, 'What the columns mean'),
  html('dl', {}, report.table.columns.map(([heading, meaning]) => drawEntry([heading, meaning, []]))));

function drawKernels(rows) {
  const {columns} = report.table;
  const card = html('div', {class: 'card'});
  const drawRow = (row) => html('tr', {class: row.regression ? 'regression' : ''},
    html('td', {}, link({kernel: row.label}, {class: 'name', title: row.name}, row.label), drawRegression(row)),
    row.cells.map((cell, i) => html('td', {'data-heading': columns[i][0]}, drawFigure(cell, columns[i][0]))));

  function drawHeading([heading, meaning], column) {
    const sort = address().get('sort');
    const state = sort === heading ? 'ascending' : sort === `-${heading}` ? 'descending' : 'none';
    const onclick = () => {
      const isWorstLeast = ['kernel', 'speed-up', ...EFFICIENCIES].includes(heading);
      const ascends = state === 'none' ? isWorstLeast : state === 'descending';
      amendAddress({sort: ascends ? heading : `-${heading}`});
      draw();
      card.querySelectorAll('th button')[column].focus();
    };
    return html('th', {'aria-sort': state}, html('button', {class: 'plain', title: meaning, onclick}, heading));
  }

  function draw() {
    const body = html('tbody');
    const headings = [['kernel', 'Sort by name'], ...columns].map(drawHeading);
    card.replaceChildren(html('table', {class: 'figures'}, html('thead', {}, html('tr', {}, headings)), body),
                         paged(body, sortedRows(rows, address().get('sort')), 50, drawRow, 'kernels'), drawMeanings());
  }
  draw();
  return card;
}

function drawSpread(rows) {
  const {headings} = report.spread;
  const body = html('tbody');
  const head = html('thead', {}, html('tr', {}, headings.map((heading) => html('th', {}, heading))));
  const drawRow = ([label, ...cells]) => html('tr', {}, html('td', {class: 'name'}, label),
                                              cells.map((text, i) => html('td', {'data-heading': headings[i + 1]}, text)));
  return section('spread', 'Spread across ranks', rows, 100, drawRow, body,
                 html('div', {class: 'card'}, html('table', {class: 'figures'}, head, body)));
}
