// Shows an edit: as a line in a list, and in full. `kind` is "edit", or "before" for those of a diff's first run.
function drawEntry([label, text, code]) {
  return html('div', {class: 'entry'}, html('dt', {}, label),
              html('dd', {}, text.split('\n').map((line) => html('p', {}, prose(line))), code.length > 0 && drawSketch(code)));
}

function drawEntries(entries) {
  const list = html('dl');
  return [list, paged(list, entries, 20, drawEntry)];
}

const drawBlock = ({status, title, entries}) =>
  html('article', {class: `card ${status}`}, html('h3', {}, `${status}: ${title}`), drawEntries(entries));

function drawEditList(id, heading, edits, kind, pageSize = 5) {
  const drawLine = ({number, title, summary, outcome}) => html('li', {},
    link({[kind]: number}, {class: 'name'}, `${number}. ${title}`), html('p', {}, prose(summary)),
    html('p', {class: 'outcome'}, prose(outcome)));
  return section(id, `${heading} (${edits.length})`, edits, pageSize, drawLine, html('ul', {class: 'card edits'}));
}

function drawChanges({changes}) {
  return changes.length > 0 && html('div', {class: 'changes'}, changes.map(([kind, now, nowText, fixed, fixedText]) =>
    html('div', {}, html('b', {}, `Mean ${kind} efficiency`), gauge(`now ${nowText}`, now / 100, 'before'),
         gauge(`after the fix (predicted) ${fixedText}`, fixed / 100))));
}

function drawEdit(edit, kind) {
  const mostKernels = 20;
  const draw = edit.fieldsAfter ? drawPadding : edit.now?.lanesPerPhase ? drawBanks : drawLanes;
  // The pictures stand between what is wrong and what to do.
  const cut = edit.entries.findIndex(([label]) => label === 'fix' || label === 'avoid');
  const labels = edit.kernels.map((label) => (kind === 'before' ? rowsBefore.get(label)?.label ?? label : label));
  return [
    html('h2', {class: 'opened name', tabindex: -1}, `${edit.number}. ${edit.title}`),
    html('article', {class: 'card'},
         edit.source.length > 0 && html('pre', {}, edit.source.map(([number, text]) => `${number} | ${text}`).join('\n')),
         drawEntries(edit.entries.slice(0, cut)), draw(edit), drawChanges(edit), drawEntries(edit.entries.slice(cut))),
    html('p', {class: 'related'}, `Figures of ${labels.length > 1 ? 'the kernels' : 'the kernel'}: `,
         labels.slice(0, mostKernels).map((kernel) => link({kernel}, {class: 'name'}, kernel)),
         labels.length > mostKernels && `and ${labels.length - mostKernels} more`),
    kind === 'edit' && drawSource(report.marks.filter((mark) => mark.edit === edit.number)),
  ];
}
