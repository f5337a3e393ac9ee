// Draws a struct's bytes in the order that it has, and in the order that removes its padding.
function drawStruct(caption, fields, scale, colours) {
  const size = Math.max(...fields.map(([, offset, bytes]) => offset + bytes));
  const holes = fields.reduce((sum, [name, , bytes]) => sum + (name ? 0 : bytes), 0);
  const shapes = fields.flatMap(([name, offset, bytes]) => {
    const box = {x: 1 + offset * scale, y: 1, width: bytes * scale, height: 24};
    const middle = box.x + box.width / 2;
    return [svg('rect', name ? {...box, fill: colours.get(name), class: 'field'} : {...box, class: 'hatching'}),
            svg('rect', {...box, class: 'sector'}),
            name.length * 5 <= box.width + 4 && svg('text', {x: middle, y: 37}, name)];
  });
  const summary = `${size} bytes, ${holes === 0 ? 'none' : holes} of them padding`;
  return html('figure', {}, html('figcaption', {}, html('b', {}, caption), `: ${summary}`),
              svg('svg', {viewBox: `0 0 ${CANVAS} 42`, role: 'img', 'aria-label': summary}, shapes));
}

function drawPadding({fields, fieldsAfter, elementBytes}) {
  const mostNamed = 14;
  const names = fields.map(([name]) => name).filter((name) => name);
  const colours = new Map(names.map((name, i) => [name, FIELD_COLOURS[i % FIELD_COLOURS.length]]));
  const scale = (CANVAS - 2) / elementBytes;
  const key = (text, attributes) => html('span', {}, html('span', attributes), text);
  return [drawStruct('Now', fields, scale, colours), drawStruct('After the fix', fieldsAfter, scale, colours),
          html('div', {class: 'legend'}, key('padding', {class: 'swatch striped'}),
               names.slice(0, mostNamed).map((name) => key(name, {class: 'swatch', style: `background:${colours.get(name)}`})))];
}
