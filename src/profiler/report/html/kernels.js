// The table of kernels. A cell is [text, value], and in a diff [text, value, text after, value after].
const EFFICIENCIES = ['load', 'store', 'atomic'];

function drawCell(cell, heading) {
  const [text, value, textAfter, valueAfter] = cell;
  const isEfficiency = EFFICIENCIES.includes(heading);
  const full = isEfficiency ? 100 : Math.max(value ?? 0, valueAfter ?? 0) || 1;
  const share = (part) => (part === null ? null : part / full);
  if (cell.length === 2) return html('td', {}, isEfficiency ? gauge(text, share(value)) : text);
  return html('td', {}, gauge(text, share(value), 'before'), gauge(`\u2192 ${textAfter}`, share(valueAfter), 'after'));
}

// What is unknown sorts last in either direction.
function sortedRows(rows, {column, direction}) {
  if (column === null) return rows;
  return [...rows].sort((first, second) => {
    if (column === 0) return direction * first.label.localeCompare(second.label);
    const [a, b] = [first, second].map((row) => row.cells[column - 1].at(-1));
    return a === null || b === null ? (a === null) - (b === null) : direction * (a - b);
  });
}

// `order` is the caller's, so that it outlasts a change of filter.
function drawKernels(columns, rows, order, choose) {
  const card = html('div', {class: 'card scrolls', id: 'kernels'});
  const drawRow = (row) => html('tr', {},
    html('td', {}, html('button', {class: 'link name', title: row.name, onclick: () => choose(row)}, row.label)),
    row.cells.map((cell, i) => drawCell(cell, columns[i][0])));

  function drawHeading([heading, meaning], column) {
    const isChosen = order.column === column;
    const onclick = () => {
      const worstFirst = column === 0 || EFFICIENCIES.includes(heading) ? 1 : -1;
      Object.assign(order, {column, direction: isChosen ? -order.direction : worstFirst});
      draw();
      card.querySelectorAll('th button')[column].focus();
    };
    const sort = !isChosen ? 'none' : order.direction > 0 ? 'ascending' : 'descending';
    return html('th', {'aria-sort': sort}, html('button', {class: 'link', title: meaning, onclick}, heading));
  }

  function draw() {
    const body = html('tbody');
    const headings = [['kernel', 'Choose one to see only its findings'], ...columns].map(drawHeading);
    card.replaceChildren(html('table', {}, html('thead', {}, html('tr', {}, headings)), body),
                         paged(body, sortedRows(rows, order), 50, drawRow));
  }
  draw();
  return card;
}
