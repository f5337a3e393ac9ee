// Puts together the view that the address names.
const report = JSON.parse(document.getElementById('data').textContent);
const editsBefore = report.before?.edits ?? [];
const rowsBefore = new Map(report.table.rows.map((row) => [row.labelBefore, row]));
const main = html('main');

function drawEditLists(isWanted, isWantedBefore) {
  const edits = report.edits.filter(isWanted);
  return {
    advised: drawEditList('edits', `What to change${report.before ? ' next' : ''}`, edits.filter((edit) => edit.advised), 'edit'),
    others: [drawEditList('minor', 'Findings that are not worth an edit', edits.filter((edit) => !edit.advised), 'edit'),
             drawEditList('earlier', 'Findings before', editsBefore.filter(isWantedBefore), 'before')],
  };
}

// A kernel matches by its name, or by the title of one of its edits, which names the file and the cause.
function drawMatches(filter) {
  const matches = (text) => text.toLowerCase().includes(filter.trim().toLowerCase());
  const named = new Set(report.edits.filter(({title}) => matches(title)).flatMap(({kernels}) => kernels));
  const isNamed = ({label, name}) => matches(label) || matches(name);
  const rows = report.table.rows.filter((row) => isNamed(row) || named.has(row.label));
  if (rows.length === 0)
    return html('p', {class: 'card', id: 'nothing'}, filter ? `No kernel or edit matches \u201c${filter}\u201d.` : 'No kernel was seen.');
  const labels = new Set(rows.filter(isNamed).map((row) => row.label));
  const {advised, others} = drawEditLists(({title, kernels}) => matches(title) || kernels.some((label) => labels.has(label)),
                                          ({kernels}) => !filter || kernels.some((label) => labels.has(rowsBefore.get(label)?.label)));
  const count = rows.length < report.table.rows.length ? `${rows.length} of ${report.table.rows.length}` : rows.length;
  const table = html('section', {id: 'kernels'}, html('h2', {tabindex: -1}, `Kernels (${count})`), drawKernels(rows));
  return [report.before ? [table, advised] : [advised, table],
          drawSpread(report.spread.rows.filter(([label]) => labels.has(label))), others];
}

function drawOverview() {
  const results = html('div', {}, drawMatches(address().get('filter') ?? ''));
  const filter = html('input', {
    class: 'control', type: 'search', placeholder: 'Filter by kernel, file or cause', 'aria-label': 'Filter by kernel, file or cause',
    value: address().get('filter') ?? '',
    oninput: () => {
      amendAddress({filter: filter.value});
      results.replaceChildren(html('div', {}, drawMatches(filter.value)));
    },
  });
  return [
    report.blocks.map(drawBlock), report.warnings.map((warning) => html('p', {class: 'card warning'}, warning)),
    html('div', {class: 'card', id: 'summary'}, report.summary.map((sentence) => html('p', {}, prose(sentence)))),
    filter, results,
    report.remarks.map(({heading, items}, i) => section(`remarks-${i}`, heading, items, 50, (item) => html('li', {}, item), html('ul'))),
    report.notes.map((note) => html('p', {class: 'faint'}, note)),
  ];
}

function drawKernel(row) {
  const {advised, others} = drawEditLists(({kernels}) => kernels.includes(row.label), ({kernels}) => kernels.includes(row.labelBefore));
  const drawCell = ([heading, meaning], i) =>
    html('div', {}, html('dt', {}, heading), html('dd', {}, drawFigure(row.cells[i], heading)), html('dd', {class: 'faint'}, meaning));
  return [
    html('h2', {class: 'opened name', tabindex: -1}, row.label, drawRegression(row)),
    html('div', {class: 'card'}, html('pre', {}, row.name), html('dl', {class: 'cells'}, report.table.columns.map(drawCell)),
         row.remarks.map((remark) => html('p', {}, remark))),
    section('callers', 'Launched from', row.callers, 20, (caller) => html('li', {}, prose(caller)), html('ul', {class: 'card edits'})),
    advised, others, drawSource(report.marks.filter((mark) => mark.kernel === row.label)),
  ];
}

// Returns the view's name and its content.
function view(parts) {
  const missing = (what) => [what, html('p', {class: 'card opened', id: 'nothing', tabindex: -1}, `This report has no ${what}.`)];
  for (const [kind, edits] of [['edit', report.edits], ['before', editsBefore]]) {
    if (!parts.has(kind)) continue;
    const edit = edits[parts.get(kind) - 1];
    return edit ? [edit.title, drawEdit(edit, kind)] : missing(`edit ${parts.get(kind)}`);
  }
  if (parts.has('kernel')) {
    const row = report.table.rows.find(({label}) => label === parts.get('kernel'));
    return row ? [row.label, drawKernel(row)] : missing(`kernel \u201c${parts.get('kernel')}\u201d`);
  }
  if (parts.has('source')) return ['Source', drawSource(report.marks) ?? missing('source lines')[1]];
  return [report.headline, drawOverview()];
}

let drawnWidth = 0;

function show() {
  const [name, content] = view(address());
  document.title = `coalesce-report: ${name}`;
  main.replaceChildren(html('div', {}, content));
  drawnWidth = canvasWidth();
}

const theme = document.documentElement.classList;
theme.toggle('dark', matchMedia('(prefers-color-scheme: dark)').matches);
document.body.append(
  html('header', {},
       html('h1', {}, report.before ? 'coalesce-report diff' : 'coalesce-report'),
       html('nav', {}, link({}, {}, 'Summary'), link({at: 'kernels'}, {}, 'Kernels'),
            report.marks.length > 0 && link({source: 'all', at: 'source'}, {}, 'Source'),
            html('button', {class: 'control', id: 'theme', onclick: () => theme.toggle('dark')}, 'Light / dark')),
       report.before ? [html('p', {}, html('b', {}, 'Before '), report.before.headline), html('p', {}, html('b', {}, 'After '), report.headline)]
                     : html('p', {}, report.headline)),
  main);
history.scrollRestoration = 'manual';
addEventListener('hashchange', () => { show(); takePlace(); });
addEventListener('resize', () => { if (main.querySelector('figure') && canvasWidth() !== drawnWidth) show(); });
show();
takePlace();
