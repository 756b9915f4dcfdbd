// Unpacks what payload.py wrote.

const ARRAY_TYPES = { uint8: Uint8Array, uint16: Uint16Array, int32: Int32Array };

function unpacked(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

// A `row` is a position in the table. A `dot` is a position among the rows that the map shows.
async function loadData() {
  const { facts, arrays, ...plain } = JSON.parse(byId("payload").textContent);
  const data = { ...plain, ...(await unpacked(facts).json()) };
  for (const [name, [type, text]] of Object.entries(arrays)) {
    data[name] = new ARRAY_TYPES[type](await unpacked(text).arrayBuffer());
  }
  data.dotOf = new Int32Array(data.ids.length).fill(-1);
  data.rows.forEach((row, dot) => (data.dotOf[row] = dot));
  return data;
}

function valuesAt(data, name, dot) {
  const width = data[name].length / data.rows.length;
  return [...data[name].subarray(dot * width, (dot + 1) * width)];
}

function firstOfEach(data, name) {
  const width = data[name].length / data.rows.length;
  return Float32Array.from(data.rows, (_, dot) => data[name][dot * width]);
}

function decoded(column, row) {
  return column.names[column.codes[row]];
}

function classColor(data, code) {
  return data.colors[code % data.colors.length];
}

function classSwatch(data, name, code, number) {
  return swatch(
    classColor(data, code),
    /^\d+$/.test(name) && +name === number ? "" : String(number),
  );
}
