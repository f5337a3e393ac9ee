// Puts the page together, and redraws it when the filter changes.
const report = JSON.parse(document.getElementById('data').textContent);

function drawBlock({status, title, source, entries}, ...pictures) {
  const list = html('dl');
  const more = paged(list, entries, 20, ([label, text, code]) => html('div', {class: 'entry'},
    html('dt', {}, label), html('dd', {}, text, code.length > 0 && html('pre', {}, code.join('\n')))));
  return html('article', {class: `card ${status}`}, html('h3', {}, status ? `${status}: ${title}` : title),
              source.length > 0 && html('pre', {}, source.map(([number, text]) => `${number} | ${text}`).join('\n')),
              pictures, list, more);
}

function drawFinding(finding) {
  const bars = finding.changes.map(([kind, now, nowText, fixed, fixedText]) => html('div', {},
    gauge(`${kind} now ${nowText}`, now / 100, 'before'), gauge(`after the fix (predicted) ${fixedText}`, fixed / 100)));
  const draw = finding.fieldsAfter ? drawPadding : finding.now?.lanesPerPhase ? drawBanks : drawLanes;
  return drawBlock(finding, ...draw(finding), html('div', {class: 'changes'}, bars));
}

function section(id, heading, items, pageSize, draw, list = html('div'), frame = list) {
  if (items.length === 0) return null;
  return html('section', {id}, html('h2', {}, heading), frame, paged(list, items, pageSize, draw));
}

function tableSection(id, heading, head, items, draw) {
  const body = html('tbody');
  return section(id, heading, items, 100, draw, body, html('div', {class: `card scrolls ${id}`}, html('table', {}, head, body)));
}

function drawSource(lines) {
  const mostRemarks = 5;
  return tableSection('source', 'Source', null, lines, ([file, number, text, remarks], i) => [
    ...(file === lines[i - 1]?.[0] ? [] : [html('tr', {}, html('th', {colspan: 3}, file))]),
    html('tr', {class: remarks.length > 0 ? 'flagged' : ''},
         html('td', {}, String(number)), html('td', {}, html('code', {}, text)),
         html('td', {class: 'remarks'},
              remarks.slice(0, mostRemarks).map(([kernel, cause, efficiency]) =>
                html('div', {}, html('b', {}, efficiency), ` ${cause} in ${kernel}`)),
              remarks.length > mostRemarks && `and ${remarks.length - mostRemarks} more`)),
  ]);
}

function drawSpread(rows) {
  const cells = (tag, texts) => html('tr', {}, texts.map((text) => html(tag, {}, text)));
  return tableSection('spread', 'Spread across ranks', html('thead', {}, cells('th', report.spread.headings)), rows,
                      (row) => cells('td', row));
}

const order = {column: null, direction: 1};
const results = html('div');
const filter = html('input', {
  class: 'control', type: 'search', placeholder: 'Filter kernels', 'aria-label': 'Filter kernels',
  oninput: () => {
    const wanted = filter.value.toLowerCase();
    show(report.table.rows.filter(({label, name}) => `${label}\n${name}`.toLowerCase().includes(wanted)));
  },
});

function choose(row) {
  filter.value = row.label;
  show([row]);
}

function show(rows) {
  const labels = new Set(rows.map((row) => row.label));
  const labelsBefore = new Set(rows.map((row) => row.labelBefore));
  const isAll = rows.length === report.table.rows.length;
  const findings = report.findings.filter(({kernels}) => kernels.some((kernel) => labels.has(kernel)));
  const [advised, minor] = [true, false].map((wanted) => findings.filter((finding) => finding.advised === wanted));
  const earlier = report.before?.findings.filter(({kernels}) => kernels.some((kernel) => labelsBefore.has(kernel))) ?? [];
  const lines = report.source.filter(([, , , remarks]) => isAll || remarks.some(([kernel]) => labels.has(kernel)));
  results.replaceChildren(html('div', {},
    section('findings', `What to change${report.before ? ' next' : ''} (${advised.length})`, advised, 10, drawFinding),
    html('h2', {}, `Kernels (${report.table.rows.length})`),
    drawKernels(report.table.columns, rows, order, choose),
    rows.length === 1 && html('pre', {}, rows[0].name),
    drawSpread(report.spread.rows.filter(([kernel]) => isAll || labels.has(kernel))),
    section('minor', `Not worth an edit (${minor.length})`, minor, 10, drawFinding),
    section('earlier', `Findings before (${earlier.length})`, earlier, 10, drawFinding),
    drawSource(lines)));
}

const theme = document.documentElement.classList;
theme.toggle('dark', matchMedia('(prefers-color-scheme: dark)').matches);
document.title = `coalesce-report: ${report.headline}`;
document.body.append(
  html('header', {},
       html('div', {}, html('h1', {}, report.before ? 'coalesce-report diff' : 'coalesce-report'),
            report.before ? [html('p', {}, html('b', {}, 'Before '), report.before.headline),
                             html('p', {}, html('b', {}, 'After '), report.headline)]
                          : html('p', {}, report.headline)),
       html('button', {class: 'control', id: 'theme', onclick: () => theme.toggle('dark')}, 'Light / dark')),
  html('main', {},
       report.blocks.map((block) => drawBlock(block)),
       report.warnings.map((warning) => html('p', {class: 'card warning'}, warning)),
       filter, results,
       report.remarks.map(({heading, items}, i) =>
         section(`remarks-${i}`, heading, items, 50, (item) => html('li', {}, item), html('ul'))),
       report.notes.map((note) => html('p', {class: 'faint'}, note))));
show(report.table.rows);
