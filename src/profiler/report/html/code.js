// Shows code: a sketch, in a part for each place that it goes, and the user's lines among their neighbours.
const PLACES = [
  [/^#include/, 'At the top of the file'],
  [/^(struct|typedef|ALIGNED_FIELDS)/, 'The type'],
  [/^(template .*\n)?__global__/, 'The kernel'],
  [/^(template .*\n)?__device__/, 'A device function'],
  [/^void /, 'The launch'],
  [/^model /, 'Where the model is built'],
  [/^images /, 'Where the input is loaded'],
];

// A sketch is whole definitions, each of which starts in the first column.
function partsOf(lines) {
  const parts = [];
  for (const definition of lines.join('\n').split(/(?<!^template .*)\n(?=[^\s}])/m)) {
    const place = PLACES.find(([start]) => start.test(definition))?.[1] ?? 'The code';
    if (parts.at(-1)?.place === place) parts.at(-1).code += `\n${definition}`;
    else parts.push({place, code: definition});
  }
  return parts;
}

function drawCopyable({place, code}) {
  const text = html('pre', {}, code);
  const button = html('button', {class: 'control copy', 'aria-label': `Copy: ${place}`, 'aria-live': 'polite', onclick: () => {
    // navigator.clipboard is missing from a page that is served without TLS, as CI servers often do.
    getSelection().selectAllChildren(text);
    button.textContent = document.execCommand('copy') ? 'Copied' : 'Press Ctrl+C';
  }, onblur: () => { button.textContent = 'Copy'; }}, 'Copy');
  return html('div', {class: 'part'}, html('div', {class: 'bar'}, html('span', {class: 'faint'}, place), button), text);
}

// Its first line is a comment which says that it is a sketch.
const drawSketch = ([comment, ...lines]) =>
  [html('p', {class: 'faint'}, comment.replace(/^(\/\*|#) | \*\/$/g, '')), partsOf(lines).map(drawCopyable)];

const CONTEXT = 3;

// The marked lines of each file in order, with their neighbours. A mark has a file, a line and a remark.
function linesAround(marks) {
  const files = new Map();
  for (const mark of marks) {
    if (!files.has(mark.file)) files.set(mark.file, new Map());
    const lines = files.get(mark.file);
    for (let line = mark.line - CONTEXT; line <= mark.line + CONTEXT; ++line) {
      if (!lines.has(line) && (line === mark.line || line in report.files[mark.file].lines)) lines.set(line, []);
    }
    lines.get(mark.line).push(mark);
  }
  return [...files].flatMap(([file, lines]) =>
    [...lines].sort(([a], [b]) => a - b).map(([line, own]) => ({file, line, marks: own})));
}

function drawSource(marks, heading = 'Source') {
  const mostRemarks = 3;
  const rows = linesAround(marks);
  const drawMark = ({edit, remark}) => html('div', {}, link({edit}, {}, `Edit ${edit}`), `: ${remark}`);
  const drawRow = ({file, line, marks: own}, i) => [
    ...(file === rows[i - 1]?.file ? [] : [html('div', {class: 'file'}, report.files[file].name)]),
    html('div', {class: `line ${own.length > 0 ? 'flagged' : ''} ${file === rows[i - 1]?.file && line > rows[i - 1].line + 1 ? 'apart' : ''}`},
         html('span', {class: 'number'}, String(line)), html('code', {}, report.files[file].lines[line] ?? ''),
         html('div', {class: 'remarks'}, own.slice(0, mostRemarks).map(drawMark),
              own.length > mostRemarks && `and ${own.length - mostRemarks} more`)),
  ];
  return section('source', heading, rows, 100, drawRow, html('div', {class: 'card source'}));
}
