// The other half of export/rigs/page/packing.py.

async function unpack(text) {
  const packed = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const whole = await new Response(stream).arrayBuffer();
  const length = new DataView(whole).getUint32(0, true);
  const tables = new Uint8Array(whole, 4 + length);
  const json = new TextDecoder().decode(new Uint8Array(whole, 4, length));
  return JSON.parse(json, (_, value) => (value?.table ? readTable(tables, ...value.table) : value));
}

/** Return the table's numbers, row after row. */
function readTable(bytes, start, rows, size, planes, step) {
  const numbers = new Float64Array(size);
  const width = size / rows;
  for (let column = 0, at = start; column < width; column++) {
    for (let row = 0, steps = 0; row < rows; row++, at++) {
      let folded = 0;
      for (let plane = planes - 1; plane >= 0; plane--) folded = 256 * folded + bytes[at + plane * size];
      steps += folded % 2 ? -(folded + 1) / 2 : folded / 2;
      numbers[row * width + column] = steps * step;
    }
  }
  return numbers;
}
