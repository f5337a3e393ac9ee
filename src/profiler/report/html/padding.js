// Draws a struct's bytes in the order that it has, and in the order that removes its padding.
const paintField = (colour) => paintBytes(colour ?? NO_FIELD, colour !== undefined);

function drawStruct(caption, fields, scale, colours) {
  const size = Math.max(...fields.map(([, offset, bytes]) => offset + bytes));
  const holes = fields.reduce((sum, [name, , bytes]) => sum + (name ? 0 : bytes), 0);
  const shapes = fields.map(([name, offset, bytes]) => {
    const box = {x: 1 + offset * scale, y: 1, width: bytes * scale, height: 24};
    return [paintField(colours.get(name))(box), svg('rect', {...box, class: 'sector'}),
            name.length * 6 <= box.width && svg('text', {x: box.x + box.width / 2, y: 37}, name)];
  });
  return picture(caption, `${size} bytes, ${holes === 0 ? 'none' : holes} of them padding`, 42, shapes);
}

function drawPadding({fields, fieldsAfter, elementBytes}) {
  const names = fields.map(([name]) => name).filter((name) => name);
  const colours = new Map(names.map((name, i) => [name, FIELD_COLOURS[i % FIELD_COLOURS.length]]));
  const scale = (canvasWidth() - 2) / elementBytes;
  const keys = FIELD_COLOURS.slice(0, names.length).map((colour) =>
    [names.filter((name) => colours.get(name) === colour).join(', '), paintField(colour)]);
  return [drawStruct('Now', fields, scale, colours), drawStruct('After the fix', fieldsAfter, scale, colours),
          legend([...keys, ['padding', paintField()]])];
}
